"""The people model's network and its loss."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from personagraph.training.people.batches import Staged
from personagraph.training.people.encoder import Encoder
from personagraph.training.people.losses import TRIGGER_WEIGHT, binary_loss, label_loss, pointer_loss
from personagraph.training.people.pairs import CONTEXT_SIZE, Classifier, PairReader, encoded, mirrored
from personagraph.training.settings import Settings

_NAME_WEIGHT = 0.3


class PairNetwork(nn.Module):
    """Encodes a dialogue once, and scores its pairs. The people model and the published methods all build on it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.encoder = Encoder(settings)
        self.reader = PairReader(self.encoder.size)
        self.classifier = Classifier()

    def take_weights(self, other: "PairNetwork") -> None:
        """Those that the two have in common."""
        self.load_state_dict(other.state_dict(), strict=False)

    def logits(self, states: Tensor, dialogue: Staged) -> Tensor:
        logits: Tensor = self.classifier(self.reader(states, dialogue.roles, dialogue.pairs).context)
        return logits

    def loss(self, states: Tensor, dialogue: Staged) -> Tensor:
        return label_loss(self.logits(states, dialogue), dialogue.targets).sum()

    def total_loss(self, states: Sequence[Tensor], batch: Sequence[Staged]) -> Tensor:
        return torch.stack(list(map(self.loss, states, batch))).sum()

    def forward(self, batch: Sequence[Staged]) -> Tensor:
        # Only the encoder gains from bf16: above it, hardly two products have the same shape.
        with torch.autocast(batch[0].pairs.device.type, enabled=False):
            return self.total_loss(encoded(self.encoder, batch), batch)


class PeopleNetwork(PairNetwork):
    """It also finds names, and its first attention head is taught to rest on the trigger."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.gate = nn.Linear(CONTEXT_SIZE, 1)
        self.capitals = nn.Parameter(torch.randn(self.encoder.size) * 0.2)
        self.tagger = nn.Sequential(nn.Linear(self.encoder.size, 64), nn.GELU(), nn.Linear(64, 1))

    def name_logits(self, states: Tensor, capitals: Tensor) -> Tensor:
        logits: Tensor = self.tagger(states + capitals[:, None] * self.capitals)[:, 0]
        return logits

    def read(self, states: Tensor, roles: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each pair, the logits of its labels, of its having a trigger, and of each token's being that trigger."""
        _, attention, context = self.reader(states, roles, pairs)
        gate, trigger = self.gate(context)[:, 0], attention[:, 0]
        return self.classifier(context), (gate + mirrored(gate)) / 2, (trigger + mirrored(trigger)) / 2

    def loss(self, states: Tensor, dialogue: Staged) -> Tensor:
        labels, gate, trigger = self.read(states, dialogue.roles, dialogue.pairs)
        trigger_loss = binary_loss(gate, dialogue.has_trigger) + pointer_loss(trigger, dialogue.triggers)
        name_loss = binary_loss(self.name_logits(states, dialogue.capitals), dialogue.names)
        return (
            label_loss(labels, dialogue.targets).sum()
            + TRIGGER_WEIGHT * trigger_loss.sum()
            + _NAME_WEIGHT * name_loss.sum()
        )
