"""TREND (Lin et al. 2022): a gate, a trigger span, and its fusion with the context."""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn

from personagraph.research.dialogue.bench import Bench
from personagraph.research.dialogue.ddrel import read_ddrel
from personagraph.research.dialogue.evaluation import Figures, on_ddrel
from personagraph.research.dialogue.spans import best_span, span_loss
from personagraph.training.people.batches import Staged
from personagraph.training.people.losses import NEVER, TRIGGER_WEIGHT, binary_loss, label_loss
from personagraph.training.people.network import PairNetwork
from personagraph.training.people.pairs import CONTEXT_SIZE, SIZE
from personagraph.training.settings import Settings


class Trend(PairNetwork):
    def __init__(self, settings: Settings, has_gate: bool = True) -> None:
        super().__init__(settings)
        self._has_gate = has_gate
        self.gate = nn.Linear(CONTEXT_SIZE, 1)
        self.span = nn.Linear(SIZE, 2)
        self.query = nn.Linear(CONTEXT_SIZE, SIZE)
        self.fusion = nn.Linear(SIZE, CONTEXT_SIZE, bias=False)
        nn.init.zeros_(self.fusion.weight)  # so that it starts as the ranker

    def logits(self, states: Tensor, dialogue: Staged) -> Tensor:
        return self._read(states, dialogue)[0]

    def loss(self, states: Tensor, dialogue: Staged) -> Tensor:
        labels, gate, span = self._read(states, dialogue)
        gate_loss = binary_loss(gate, dialogue.has_trigger) * self._has_gate
        trigger_loss = gate_loss + span_loss(span, dialogue.triggers)
        return (label_loss(labels, dialogue.targets) + TRIGGER_WEIGHT * trigger_loss).sum()

    def _read(self, states: Tensor, dialogue: Staged) -> tuple[Tensor, Tensor, Tensor]:
        tokens, _, context = self.reader(states, dialogue.roles, dialogue.pairs)
        gate, span = self.gate(context), self.span(tokens)
        attention = (tokens @ self.query(context)[..., None])[..., 0] / SIZE**0.5
        trigger = (attention.masked_fill(~best_span(span), NEVER).softmax(-1)[:, None] @ tokens)[:, 0]
        if self._has_gate:
            trigger = trigger * (gate > 0)
        return self.classifier(context + self.fusion(trigger)), gate[:, 0], span


def compare(bench: Bench) -> Figures:
    """With the gate, without it, and with no trigger at all: on DialogRE, and then transferred to DDRel."""
    train, test = read_ddrel(bench.data, "train"), read_ddrel(bench.data, "test")
    kinds: dict[str, Callable[[Settings], PairNetwork]] = {
        "trend": Trend,
        "without_gate": partial(Trend, has_gate=False),
        "without_trigger": PairNetwork,
    }
    figures = {}
    for name, kind in kinds.items():
        trainee = bench.continued(name, kind, bench.ranker.network)
        transferred = bench.continued(f"{name}-ddrel", kind, trainee.network, [each.dialogue for each in train])
        ddrel = on_ddrel(transferred.logits, test, bench.predictions(f"{name}-ddrel"))
        figures[name] = bench.scored(name, trainee.logits) | {"ddrel": ddrel}
    return figures
