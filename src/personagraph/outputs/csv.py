"""CSV: a row for each fact."""

import csv
from typing import TextIO

from personagraph.outputs import Results
from personagraph.outputs.rows import COLUMNS, row
from personagraph.relations import RelationTable

_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")


def write(results: Results, relations: RelationTable, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(COLUMNS)
    for conversation, facts in results:
        writer.writerows(map(_inert, row(conversation, fact).values()) for fact in facts)


def _inert(cell: object) -> object:
    """A spreadsheet shows a cell that opens with an apostrophe as text, where it might run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_OPENINGS) else cell
