"""CSV: a row for each fact."""

import csv
from typing import TextIO

from personagraph.outputs import Results
from personagraph.relations import RelationTable

_FACT_COLUMNS = ("id", "subject", "relation", "object", "past", "score", "inferred", "since", "until")
_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")


def write(results: Results, relations: RelationTable, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(("file", "conversation", *_FACT_COLUMNS, "turns", "evidence"))
    for conversation, facts in results:
        for fact in facts:
            fields = fact.model_dump(mode="json", exclude={"evidence"})
            turns = " ".join(dict.fromkeys(str(quote.turn) for quote in fact.evidence))
            quotes = " | ".join(" ".join(quote.text.split()) for quote in fact.evidence)
            row = (conversation.source, conversation.id, *(fields[name] for name in _FACT_COLUMNS), turns, quotes)
            writer.writerow(map(_inert, row))


def _inert(cell: object) -> object:
    """A spreadsheet shows a cell that opens with an apostrophe as text, where it might run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_OPENINGS) else cell
