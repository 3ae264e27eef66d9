"""Ways to write conversations' facts. Each module has one function, `write(results, relations, file)`."""

from collections.abc import Iterable
from enum import StrEnum
from importlib import import_module
from typing import TextIO

from personagraph.conversation import Conversation
from personagraph.facts import Fact
from personagraph.relations import RelationTable

Results = Iterable[tuple[Conversation, list[Fact]]]


class Format(StrEnum):
    """Each is a module of this package, imported only when it is used."""

    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    GRAPHML = "graphml"

    def write(self, results: Results, relations: RelationTable, file: TextIO) -> None:
        import_module(f"{__name__}.{self}").write(results, relations, file)
