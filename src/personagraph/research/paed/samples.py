"""Samples: an utterance with one triplet, all as text."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from personagraph.research.zero_shot.triplets import Sentence


class Sample(NamedTuple):
    text: str
    head: str
    tail: str
    relation: str


def samples_of(sentences: Iterable[Sentence]) -> list[Sample]:
    return [
        Sample(" ".join(sentence.tokens), sentence.text(head), sentence.text(tail), relation)
        for sentence in sentences
        for head, tail, relation in sentence.triplets
    ]


def by_relation(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    grouped: dict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        grouped[sample.relation].append(sample)
    return dict(grouped)
