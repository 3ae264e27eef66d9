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

_DESCRIPTION_WEIGHT = 2  # it counts as this many examples
_MARGIN = 2.0  # the logit that an example's value should reach, and that a counter-example should stay below minus
_CAUTION = 0.3  # how much of a step towards that is held back


class ReadExample(NamedTuple):
    window: Window
    output: Output[Probabilities]
    values: list[list[int]]  # the slots of each


def fitted(described: Vector, examples: Sequence[ReadExample]) -> Vector:
    """The mean of the description's vector and the examples', then the least change that gets the examples right."""
    shown = [each.output.vectors[slots].mean(0) for each in examples for slots in each.values]
    vector: Vector = np.mean([described] * _DESCRIPTION_WEIGHT + shown, 0)
    if not examples:
        return vector
    peaks, signs = [], []
    for _, output, values in examples:
        for features in [output.features[slots] for slots in values] or [output.features]:
            peaks.append(features[(features @ vector).argmax()])
            signs.append(1 if values else -1)
    shortfalls = np.multiply(signs, np.maximum(_MARGIN - signs * (peaks @ vector), 0))
    free = np.array(peaks)[:, :-1]  # the last feature, how much a slot looks like any object, keeps its weight
    vector[:-1] += free.T @ np.linalg.solve(free @ free.T + _CAUTION * np.eye(len(free)), shortfalls)
    return vector


def value_slots(window: Window, spans: list[Span]) -> list[list[int]]:
    """The slots of each of `spans` that the window's own passage holds."""
    words = [
        (slot, word) for slot, (passage, word) in enumerate(window.slots) if word and passage is window.passages[-1]
    ]
    values = ([slot for slot, word in words if start < word.end and word.start < end] for start, end in spans)
    return [slots for slots in values if slots]
