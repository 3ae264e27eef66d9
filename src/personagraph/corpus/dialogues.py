"""Dialogues with labelled pairs: the one shape of all that the people model learns from."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from personagraph.people.scenes import Line, Person


class Pair(NamedTuple):
    subject: Person
    object: Person
    targets: Mapping[str, float]  # the probability of each label that is known; the others teach nothing
    triggers: tuple[str, ...] | None = None  # the words that show the relation; None where no one looked for them


@dataclass(frozen=True)
class Dialogue:
    lines: tuple[Line, ...]
    pairs: tuple[Pair, ...]
    names: tuple[str, ...] = ()  # of people, as the text has them
    has_all_names: bool = False

    @property
    def tokens(self) -> int:
        """Near enough to fill batches by, without a tokenizer."""
        return sum(3 + len(line.text) * 2 // 7 for line in self.lines)


def targets(labels: Iterable[str], true: Container[object]) -> dict[str, float]:
    return {label: float(label in true) for label in labels}
