"""Pairs for the classifiers to learn from. As in Dialogue NLI, two sentences entail if they share a triplet."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from personagraph.datasets.persona_chat import BLANK, Attribute, Labels
from personagraph.errors import InputError

_HELD_OUT_SHARE = 10


class Pair(NamedTuple):
    source: str
    utterance: str


Examples = list[tuple[Pair, bool]]


def examples(labels: Labels, utterances: Sequence[str], count: int, seed: int) -> tuple[Examples, Examples]:
    """About `count` to learn from, and a tenth as many whose sources have other triplets, to score on.

    A third entail. A third have the same relation, where it has another triplet, and the rest any of `utterances`.
    """
    chance = Random(seed)
    sentences: dict[Attribute, list[str]] = defaultdict(list)
    for sentence, triplets in labels.items():
        for triplet in triplets:
            sentences[triplet].append(sentence)
    shared = [triplet for triplet, found in sentences.items() if len(found) > 1 and BLANK not in triplet]
    if len(shared) < 2:
        raise InputError("the classifiers need at least two triplets that each label several sentences")
    chance.shuffle(shared)

    def draw(triplets: list[Attribute], rounds: int) -> Examples:
        alike = defaultdict(list)
        for triplet in triplets:
            alike[triplet.relation].append(triplet)
        pairs = []
        for triplet in chance.choices(triplets, k=max(rounds, 1)):
            source, entailed = chance.sample(sentences[triplet], 2)
            near = chance.choice([each for each in alike[triplet.relation] if each != triplet] or triplets)
            others = entailed, chance.choice(sentences[near]), chance.choice(utterances)
            pairs += [(Pair(source, other), triplet in labels.get(other, ())) for other in others]
        return pairs

    held = max(len(shared) // _HELD_OUT_SHARE, 1)
    return draw(shared[held:], count // 3), draw(shared[:held], count // 3 // _HELD_OUT_SHARE)
