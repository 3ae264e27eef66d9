"""The output of a run: Parquet in the shape of JSON Lines, the records that were set aside, and a mark of its end."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import write_table

from personagraph.conversation import Conversation
from personagraph.errors import OptionError
from personagraph.facts import Fact

# Readers of Parquet pass over names that start with an underscore.
SUCCESS = "_SUCCESS"
REJECTED = "_rejected.jsonl"
UNFINISHED = "_unfinished"
PART_BYTES = 128 << 20

_TEXT, _NUMBER, _FLAG = pa.string(), pa.int64(), pa.bool_()
_EVIDENCE = pa.struct(
    {
        "conversation": _TEXT,
        "turn": _NUMBER,
        "speaker": _TEXT,
        "start": _NUMBER,
        "end": _NUMBER,
        "text": _TEXT,
        "time": _TEXT,
    }
)
_FACT = pa.struct(
    {
        "id": _TEXT,
        "subject": _TEXT,
        "relation": _TEXT,
        "object": _TEXT,
        "past": _FLAG,
        "score": pa.float64(),
        "inferred": _FLAG,
        "since": _TEXT,
        "until": _TEXT,
        "evidence": pa.list_(_EVIDENCE),
    }
)
_SCHEMA = pa.schema({"id": _TEXT, "facts": pa.list_(_FACT)})


@dataclass
class Counts:
    conversations: int = 0
    turns: int = 0
    rejected: int = 0


def as_table(results: Iterable[tuple[Conversation, list[Fact]]]) -> pa.Table:
    rows = [{"id": each.id, "facts": [fact.model_dump(mode="json") for fact in facts]} for each, facts in results]
    return pa.Table.from_pylist(rows, _SCHEMA)


def check_unused(folder: Path) -> None:
    if (folder / UNFINISHED).exists():
        raise OptionError(f"{folder} holds a run that died or is still going. Delete it, or choose another for -o.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OptionError(f"{folder} exists, and is not an empty folder. Choose another for -o.")


class Folder:
    """Only the command's own process writes, so a worker that dies leaves nothing behind."""

    def __init__(self, path: Path) -> None:
        check_unused(path)
        (path / UNFINISHED).mkdir(parents=True)  # fails for the second of two runs that start together
        self.counts = Counts()
        self._path = path
        self._tables = [_SCHEMA.empty_table()]
        self._held_bytes = self._parts = 0

    def add(self, table: pa.Table, turns: int) -> None:
        if self._held_bytes >= PART_BYTES:
            self._write_part()
        self._tables.append(table)
        self._held_bytes += table.nbytes
        self.counts.conversations += len(table)
        self.counts.turns += turns

    def reject(self, source: str, reason: str) -> None:
        with (self._path / REJECTED).open("a", encoding="utf-8") as file:
            print(json.dumps({"source": source, "reason": reason}), file=file)
        self.counts.rejected += 1

    def finish(self) -> None:
        self._write_part()
        unfinished = self._path / UNFINISHED
        (unfinished / SUCCESS).write_text(f"{json.dumps(asdict(self.counts))}\n", "utf-8")
        for file in [*unfinished.glob("*.parquet"), unfinished / SUCCESS]:
            file.rename(self._path / file.name)
        unfinished.rmdir()

    def _write_part(self) -> None:
        write_table(pa.concat_tables(self._tables), self._path / UNFINISHED / f"part-{self._parts:05}.parquet")
        self._tables, self._held_bytes = [], 0
        self._parts += 1
