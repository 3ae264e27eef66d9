"""The inputs of a run. The ordinary readers read each from start to end, so it means the same as without Ray."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow
from pyarrow.parquet import ParquetFile

from personagraph.conversation import Conversation
from personagraph.errors import InputError, OptionError
from personagraph.readers import ReadLog, files
from personagraph.readers.chats import FormatError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Read = Callable[..., Iterator[Conversation]]  # `personagraph.read`, with the user's options

_PARQUET_SUFFIXES = (".parquet", ".pq")
_ROWS_AT_ONCE = 256
_BUFFER_BYTES = 1 << 20


@dataclass(frozen=True)
class Source:
    """A file or a folder. `name` is its path from what the user gave, and names conversations that have no id."""

    path: Path
    name: str

    def conversations(self, read: Read, columns: Mapping[str, str], log: ReadLog) -> Iterator[Conversation]:
        if self.path.is_dir() or not _is_parquet(self.name):
            return read(self.path, columns=columns, log=log)
        lines = _Lines(self.name, _rows_as_lines(self.path, columns))
        return read(io.BufferedReader(lines), encoding="utf-8", log=log)


def find_sources(paths: Iterable[str], output: Path) -> list[Source]:
    """Checked before a cluster starts, so that a mistyped path does not cost a run."""
    sources = []
    for given in paths:
        path = Path(given).absolute()
        if given == "-" or "://" in given or (path.exists() and not (path.is_file() or path.is_dir())):
            raise OptionError(f"--ray cannot read {given}. Give files or folders that every node sees at one path.")
        if not (given and path.exists()):
            raise InputError(f"{given}: No such file or directory")
        if output.resolve().is_relative_to(path.resolve()):
            raise OptionError(f"{output} is within the input {given}. Choose another folder for -o.")
        sources += _parquet_in(path) or [Source(path, path.name)]
    return sources


def _parquet_in(folder: Path) -> list[Source]:
    # The writers of Parquet mark their own records, and unfinished parts, with an underscore.
    found = [file for file in files.in_folder(folder) if "/_" not in f"/{file.name}"]
    sources = [Source(Path(file.source), str(file.name)) for file in found if _is_parquet(file.source)]
    if sources and (others := files.chat_files(found)):
        raise InputError(f"{folder} holds both Parquet and other files, such as {others[0].name}. Name the files.")
    return sources


def _is_parquet(name: str) -> bool:
    return name.lower().endswith(_PARQUET_SUFFIXES)


def _rows_as_lines(path: Path, columns: Mapping[str, str]) -> Iterator[bytes]:
    fields = {name: field for field, name in columns.items()}
    try:
        with ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            names = file.schema_arrow.names
            if missing := fields.keys() - names:
                raise FormatError(f"no column is called {min(missing)!r}. The columns are: {', '.join(names)}")
            kept = [name for name in names if name in fields or name not in columns]
            for batch in file.iter_batches(_ROWS_AT_ONCE):
                for row in batch.to_pylist():
                    record = {fields.get(name, name): row[name] for name in kept}
                    yield f"{json.dumps(record, default=_as_text)}\n".encode()
    except (pyarrow.ArrowException, OverflowError) as error:
        raise FormatError(f"the Parquet is damaged or cannot be read ({error})") from None


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


class _Lines(io.RawIOBase):
    """Lines as a stream, made as they are read."""

    def __init__(self, name: str, lines: Iterator[bytes]) -> None:
        self.name = name
        self._lines = lines
        self._line = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if count := self._line.readinto(buffer):
            return count
        self._line = io.BytesIO(next(self._lines, b""))
        return self._line.readinto(buffer)
