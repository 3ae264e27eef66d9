"""Consistency and specificity of a sample of each strategy's labels (table 1), as judges score them on a sheet."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from personagraph.datasets.persona_chat import Dialogue
from personagraph.errors import InputError
from personagraph.research.batching import some
from personagraph.research.personaext.sheets import TRIPLET_COLUMNS, kappa, read_sheet, write_sheet

Row = tuple[str, ...]  # the cells of `TRIPLET_COLUMNS`

_SAMPLES = 150
_CRITERIA = "object_consistent", "object_specific", "relation_consistent", "relation_specific"


def sample(dialogues: Iterable[Dialogue], seed: int) -> list[Row]:
    rows = [(line.text, *each) for dialogue in dialogues for line in dialogue.utterances for each in line.triplets]
    return some(rows, _SAMPLES, Random(seed))


def write_blind_sheet(folder: Path, samples: Mapping[str, list[Row]]) -> Path:
    """Sorted, so that a judge cannot tell which strategy gave a row."""
    return write_sheet(folder, "to-judge", TRIPLET_COLUMNS + _CRITERIA, _rows(samples))


def judged(samples: Mapping[str, list[Row]], files: Sequence[Path]) -> dict[str, Any]:
    """Each strategy's mean scores over the judges, who each filled in one file. Two judges also get their kappa."""
    rows = _rows(samples)
    sheets = [_scores(file, rows) for file in files]
    figures: dict[str, Any] = {
        strategy: {
            criterion: round(fmean(int(sheet[row][column]) for sheet in sheets for row in drawn), 3)
            for column, criterion in enumerate(_CRITERIA)
        }
        for strategy, drawn in samples.items()
        if drawn
    }
    if len(sheets) == 2:
        figures["kappa"] = kappa(*([score for row in rows for score in sheet[row]] for sheet in sheets))
    return figures


def _rows(samples: Mapping[str, list[Row]]) -> list[Row]:
    return sorted({row for rows in samples.values() for row in rows})


def _scores(file: Path, rows: list[Row]) -> dict[Row, list[str]]:
    cells = read_sheet(file, TRIPLET_COLUMNS + _CRITERIA, dict.fromkeys(_CRITERIA, ("0", "1")))
    scores = {tuple(row[: len(TRIPLET_COLUMNS)]): row[len(TRIPLET_COLUMNS) :] for row in cells}
    if missing := sum(row not in scores for row in rows):
        raise InputError(f"{file} lacks {missing} of the sampled rows. Fill in a copy of this run's sheet.")
    return scores
