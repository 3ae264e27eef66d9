"""Tab-separated sheets, for someone to fill in."""

import csv
from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from sklearn.metrics import cohen_kappa_score

from personagraph.datasets.persona_chat import lines_of
from personagraph.errors import InputError
from personagraph.research.stages import stage_file
from personagraph.training.saving import replacing

TRIPLET_COLUMNS = "sentence", "subject", "relation", "object"


def write_sheet(folder: Path, name: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Path:
    """Its file is named for its rows, and never written twice, since someone may have filled it in."""
    file = stage_file(folder, f"{name}.tsv", rows)
    if not file.exists():
        with replacing(file) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter="\t", lineterminator="\n").writerows([columns, *rows])
    return file


def read_sheet(file: Path, columns: Sequence[str], choices: Mapping[str, Container[str]]) -> list[list[str]]:
    """The cells of `columns`, which must all be filled. Some columns have `choices`."""
    reader = csv.DictReader(lines_of(file), delimiter="\t", restval="")
    if not set(columns) <= set(reader.fieldnames or ()):
        raise InputError(f"{file}: the first line must name these columns, with tabs between: {', '.join(columns)}")
    rows = []
    for row in reader:
        cells = [row[column].strip() for column in columns]
        for column, cell in zip(columns, cells, strict=True):
            if not cell or cell not in choices.get(column, [cell]):
                expected = f"one of {choices[column]}" if column in choices else "filled in"
                raise InputError(f"{file}:{reader.line_num}: {column} must be {expected}")
        rows.append(cells)
    return rows


def kappa(first: Sequence[str], second: Sequence[str]) -> float | None:
    """Cohen's, which is not defined where both judges only ever give the same answer."""
    return round(float(cohen_kappa_score(first, second)), 3) if len({*first, *second}) > 1 else None
