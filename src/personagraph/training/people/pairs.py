"""From one encoding of a dialogue to a reading for each pair."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from personagraph.people.labels import INVERSES, LABELS, PLACES
from personagraph.people.scenes import ROLE_COUNT
from personagraph.training.people.batches import Staged
from personagraph.training.people.encoder import Encoder

SIZE = 192
ATTENTION_HEADS = 4
CONTEXT_SIZE = (ATTENTION_HEADS + 3) * SIZE

_HIDDEN_SIZE = 512
_DROPOUT = 0.15
RARE = -3.0  # the logit at which every label starts


class PairReading(NamedTuple):
    tokens: Tensor  # pair, token, SIZE
    attention: Tensor  # pair, head, token; logits
    context: Tensor  # pair, CONTEXT_SIZE


class PairReader(nn.Module):
    """Tells each token where it stands to a pair's two people, then pools the tokens."""

    def __init__(self, state_size: int) -> None:
        super().__init__()
        self.from_states = nn.Linear(state_size, SIZE)
        self.from_people = nn.Linear(2 * state_size, SIZE, bias=False)
        self.from_roles = nn.Linear(2 * ROLE_COUNT, SIZE, bias=False)
        self.gains = nn.Linear(2 * ROLE_COUNT, SIZE, bias=False)  # "my dad" means one thing from each of the two
        self.mix = nn.Linear(SIZE, SIZE)
        self.norm = nn.LayerNorm(SIZE)
        self.attend = nn.Linear(SIZE, ATTENTION_HEADS)
        self.dropout = nn.Dropout(_DROPOUT)
        nn.init.normal_(self.from_roles.weight, std=0.3)  # as loud as the words, or they are long ignored
        nn.init.normal_(self.gains.weight, std=0.3)
        nn.init.normal_(self.from_people.weight, std=0.005)

    def forward(self, states: Tensor, roles: Tensor, pairs: Tensor, marks: Tensor | None = None) -> PairReading:
        """`marks` are added to each pair's tokens: how a method tells the reader something more."""
        states, roles = self.dropout(states), roles.float()
        shares = roles[..., 0] / roles[..., 0].sum(-1, keepdim=True).clamp(min=1)
        people = (shares @ states)[pairs].flatten(1)
        both_roles = torch.cat([roles[pairs[:, 0]], roles[pairs[:, 1]]], -1)
        words = self.from_states(states)
        tokens = self.from_roles(both_roles) + (1 + self.gains(both_roles)) * words + self.from_people(people)[:, None]
        tokens = functional.relu(tokens if marks is None else tokens + marks)
        tokens = self.norm(tokens + functional.relu(self.mix(tokens)))
        attention = self.attend(tokens).mT
        pooled = torch.cat([attention.softmax(-1), shares[pairs]], 1) @ tokens
        return PairReading(tokens, attention, torch.cat([pooled.flatten(1), tokens.max(1).values], 1))


class Classifier(nn.Module):
    """A label's logit is the mean of its own and of its inverse's for the mirrored pair, so the two always agree."""

    inverses: Tensor
    mirrored_shares: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(CONTEXT_SIZE, _HIDDEN_SIZE), nn.GELU())
        self.output = nn.Linear(_HIDDEN_SIZE, len(LABELS))
        nn.init.constant_(self.output.bias, RARE)
        self.register_buffer("inverses", torch.tensor([PLACES[INVERSES.get(label, label)] for label in LABELS]))
        self.register_buffer("mirrored_shares", torch.tensor([0.5 * (label in INVERSES) for label in LABELS]))

    def forward(self, context: Tensor) -> Tensor:
        logits: Tensor = self.output(self.hidden(context))
        return logits + self.mirrored_shares * (mirrored(logits)[:, self.inverses] - logits)


def mirrored(by_pair: Tensor) -> Tensor:
    """Each pair's entry in the place of the same pair the other way round."""
    return by_pair.reshape(2, -1, *by_pair.shape[1:]).flip(0).reshape(by_pair.shape)


def encoded(encoder: Encoder, batch: Sequence[Staged]) -> list[Tensor]:
    """The states of each dialogue's tokens, without those that open and close its chunks."""
    states = iter(encoder([chunk for dialogue in batch for chunk in dialogue.chunks]))
    return [torch.cat([next(states)[1:-1] for _ in dialogue.chunks]) for dialogue in batch]
