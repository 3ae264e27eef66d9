"""Sentences with triplets, their folds, and PAED's scoring."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from personagraph.metrics import Tally


class Triplet(NamedTuple):
    """Head and tail are positions among a sentence's tokens."""

    head: tuple[int, ...]
    tail: tuple[int, ...]
    relation: str


class Sentence(NamedTuple):
    tokens: tuple[str, ...]
    triplets: tuple[Triplet, ...]

    def text(self, positions: Iterable[int]) -> str:
        return " ".join(self.tokens[position] for position in positions)

    def positions(self, phrase: str) -> tuple[int, ...]:
        """Where a predicted string counts as standing: at its first occurrence, or else word by word."""
        words = tuple(phrase.split())
        for start in range(len(self.tokens)):
            if self.tokens[start : start + len(words)] == words:
                return tuple(range(start, start + len(words)))
        return tuple(self.tokens.index(word) for word in words if word in self.tokens)


@dataclass(frozen=True)
class Fold:
    """No relation is in more than one of the three parts."""

    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]
    descriptions: dict[str, str]

    @classmethod
    def split(
        cls, sentences: list[Sentence], dev: Iterable[str], test: Iterable[str], descriptions: dict[str, str]
    ) -> "Fold":
        """A sentence whose relations fall in different parts is in none."""
        parts = set(descriptions) - {*dev, *test}, set(dev), set(test)
        train, dev_part, test_part = (
            [each for each in sentences if part.issuperset(relations_in([each]))] for part in parts
        )
        return cls(train, dev_part, test_part, descriptions)


def relations_in(sentences: Iterable[Sentence]) -> list[str]:
    return sorted({triplet.relation for sentence in sentences for triplet in sentence.triplets})


def single_accuracy(answers: Iterable[tuple[Sentence, Triplet]]) -> float:
    """Among the sentences with one triplet, the share whose one prediction has its head, tail and relation."""
    return fmean(sentence.triplets[0] == predicted for sentence, predicted in answers if len(sentence.triplets) == 1)


def triplet_tally(answers: Iterable[tuple[Sentence, Iterable[Triplet]]]) -> Tally:
    """Micro-averaged. The paper's multi-triplet figures are this over the sentences with several triplets."""
    pairs = ((set(sentence.triplets), set(found)) for sentence, found in answers)
    return sum((Tally(len(gold & found), len(found - gold), len(gold - found)) for gold, found in pairs), Tally())
