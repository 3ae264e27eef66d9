"""A user's relation to its vector, from its description and any examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from personagraph.extraction.decoding import Probabilities
from personagraph.extraction.sentences import Span
from personagraph.extraction.tags import Output
from personagraph.extraction.windows import Window

Vector = NDArray[np.float32]

DESCRIPTION_WEIGHT = 2  # it counts as this many examples
_VALUE_LOGIT = 3.0  # what the best word of a marked value should reach
_OTHER_LOGIT = -2.0  # what every other word of an example should stay below
_CAUTION = 0.3  # how much of a step towards those is held back


class ReadExample(NamedTuple):
    window: Window
    output: Output[Probabilities]
    values: list[list[int]]  # the slots of each


def fitted(described: Vector, examples: Sequence[ReadExample]) -> Vector:
    """The mean of the description's vector and the examples', then the least change that gets the examples right."""
    shown = [each.output.vectors[slots].mean(0) for each in examples for slots in each.values]
    vector: Vector = np.mean([described] * DESCRIPTION_WEIGHT + shown, 0)
    if not examples:
        return vector
    parts = [part for example in examples for part in _parts(example)]
    peaks = np.array([features[(features @ vector).argmax()] for features, _ in parts])
    goals = np.array([goal for _, goal in parts])
    gaps = goals - peaks @ vector
    shortfalls = np.where(gaps * goals > 0, gaps, 0)  # a logit that is past its goal stays where it is
    free = peaks[:, :-1]  # the last feature, how much a slot looks like any object, keeps its weight
    vector[:-1] += free.T @ np.linalg.solve(free @ free.T + _CAUTION * np.eye(len(free)), shortfalls)
    return vector


def value_slots(window: Window, spans: list[Span]) -> list[list[int]]:
    """The slots of each of `spans` that the window's own passage holds."""
    words = [
        (slot, word) for slot, (passage, word) in enumerate(window.slots) if word and passage is window.passages[-1]
    ]
    values = ([slot for slot, word in words if start < word.end and word.start < end] for start, end in spans)
    return [slots for slots in values if slots]


def _parts(example: ReadExample) -> list[tuple[Probabilities, float]]:
    """The features of each value and of all the other words, each with the goal for their highest logit."""
    features = example.output.features
    others = np.delete(features, [slot for slots in example.values for slot in slots], 0)
    return [*((features[slots], _VALUE_LOGIT) for slots in example.values), (others, _OTHER_LOGIT)]
