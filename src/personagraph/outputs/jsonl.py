"""JSON Lines: a line for each conversation, even one without facts."""

from typing import TextIO

from pydantic_core import to_json

from personagraph.outputs import Results
from personagraph.relations import RelationTable


def write(results: Results, relations: RelationTable, file: TextIO) -> None:
    for conversation, facts in results:
        print(to_json({"id": conversation.id, "facts": facts}).decode(), file=file, flush=True)
