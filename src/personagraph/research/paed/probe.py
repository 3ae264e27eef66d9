"""A few fixed groups of a positive and its negatives, which show what the second stage does (section 5.6)."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from personagraph.research.fine_tuning import running
from personagraph.research.paed.extractor import Extractor, Group
from personagraph.research.stages import write_json

GROUPS = 16

_READINGS = 10  # in one run
_GROUPS_SHOWN = 3


class Reading(NamedTuple):
    step: int
    divergence: float
    groups: list[list[list[float]]]  # the representations of each group's samples, with the positive first


def record(extractor: Extractor, groups: Sequence[Group], file: Path, step: int, steps: int) -> None:
    """Add a reading to `file` if one is due. After an interruption, steps are done again and replace theirs."""
    if step == steps or step % max(steps // _READINGS, 1) == 0:
        earlier = [each for each in readings(file) if each.step < step]
        write_json(file, [*earlier, reading(extractor, groups, step)])


def readings(file: Path) -> list[Reading]:
    return list(map(Reading._make, json.loads(file.read_bytes())))


def reading(extractor: Extractor, groups: Sequence[Group], step: int) -> Reading:
    with running(extractor) as copy:
        batch = copy.batch(groups)
        positives, negatives = copy.representations([batch.positives]), copy.representations(batch.negatives)
        divergence = copy.divergence(positives[batch.owners], negatives).item()
    shown = enumerate(positives[:_GROUPS_SHOWN].tolist())
    return Reading(step, divergence, [[state, *negatives[batch.owners == row].tolist()] for row, state in shown])
