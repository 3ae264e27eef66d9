"""From a path to its conversations: open each file, find its format, and say where anything goes wrong."""

import io
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from datetime import UTC, tzinfo
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any, get_args
from zipfile import BadZipFile, ZipFile

from personagraph.conversation import Conversation
from personagraph.errors import InputError, OptionError
from personagraph.readers import documents, files, word
from personagraph.readers.assembly import Assembler
from personagraph.readers.chats import Chat, FormatError, Skip
from personagraph.readers.documents import Document
from personagraph.readers.fields import FIELDS
from personagraph.readers.files import File
from personagraph.readers.formats import JSON_FORMATS, TEXT_FORMATS, json_chats, messages, slack, text_format
from personagraph.readers.options import DateOrder, Options, ReadLog
from personagraph.readers.records import records

INPUT_FORMATS = (*TEXT_FORMATS, "json", "jsonl", *JSON_FORMATS)

_ZIP_START = b"PK\x03\x04"
_DAMAGED_ZIP = (BadZipFile, EOFError, zlib.error)
_MAX_ZIP_DEPTH = 3
_MAX_FALSE_STARTS = 10
_SLACK_DAY = re.compile(f"(?:.*/)?{files.SLACK_DAY}")
_EXPECTED = (
    "no turn found. Expected lines like 'Ana: Hello', JSON messages with role and content or speaker and text,"
    " a table with speaker and text columns, subtitles, or a chat export. --input-format overrules the detection"
)


def read(
    path: str | PathLike[str] | IO[bytes],
    *,
    input_format: str | None = None,
    timezone: str | tzinfo = UTC,
    date_order: DateOrder | None = None,
    speakers: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    log: ReadLog | None = None,
) -> Iterator[Conversation]:
    """The conversations in a file, a zip, a folder or a binary stream, one at a time.

    `input_format`, `date_order` and `encoding` overrule what the content suggests. `timezone` places the times that
    name none. `speakers` renames labels, as in `{"Speaker 1": "Ana"}`, and `columns` names a table's columns, as in
    `{"text": "Answer"}`. `log` hears of what is skipped, guessed or broken; without one, what is broken raises.
    """
    _check_choice("input format", input_format, INPUT_FORMATS)
    _check_choice("date order", date_order, get_args(DateOrder))
    for field in columns or {}:
        _check_choice("field", field, FIELDS)
    options = Options(
        log or ReadLog(), input_format, _zone(timezone), date_order, speakers or {}, columns or {}, _codec(encoding)
    )
    if not isinstance(path, str | PathLike):
        name = getattr(path, "name", "stream")
        return _read_file(File(str(name), PurePosixPath(str(name).strip("<>")), lambda: nullcontext(path)), options)
    if path == "":
        raise InputError("the path is empty")
    return _read_path(Path(path), options)


def _check_choice(what: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise OptionError(f"unknown {what} {value!r}. Choose from: {', '.join(choices)}")


def _zone(timezone: str | tzinfo) -> tzinfo:
    if isinstance(timezone, tzinfo):
        return timezone
    from dateutil import tz

    if timezone and (zone := tz.gettz(timezone)):
        return zone
    raise OptionError(f"unknown time zone {timezone!r}. Use a name such as Europe/Lisbon, or an offset such as UTC+2")


def _codec(encoding: str | None) -> str | None:
    try:
        return encoding and io.TextIOWrapper(io.BytesIO(), encoding).encoding
    except LookupError:
        raise OptionError(f"unknown encoding {encoding!r}. Use a name such as utf-8 or cp1252") from None


@contextmanager
def _reporting(where: str, log: ReadLog) -> Iterator[None]:
    try:
        yield
    except (FormatError, UnicodeError, OSError, *_DAMAGED_ZIP) as error:
        log.failures += 1
        log.fail(InputError(f"{where}: {_cause(error)}"))


def _cause(error: Exception) -> object:
    if isinstance(error, UnicodeError):
        return f"the text cannot be decoded ({error}). Name its encoding with --encoding"
    if isinstance(error, _DAMAGED_ZIP):
        return f"the zip is damaged or cut short ({error})"
    return getattr(error, "strerror", None) or error


def _read_path(path: Path, options: Options) -> Iterator[Conversation]:
    with _reporting(str(path), options.log):
        if path.is_dir():
            yield from _read_files(files.in_folder(path), str(path), options, depth=0)
        else:
            yield from _read_file(files.on_disk(path, path.name), options)


def _read_files(found: list[File], source: str, options: Options, depth: int) -> Iterator[Conversation]:
    chosen = files.chat_files(found)
    if not chosen:
        raise FormatError("no chat file found. Expected .txt, .json, .jsonl, .csv, .tsv, .vtt, .srt, .docx or .zip")
    options.log.skipped.update([Skip.OTHER_FILE.value] * (len(found) - len(chosen)))
    names = {file.name for file in found}
    exports: dict[PurePosixPath, list[File]] = {}
    for file in chosen:
        root = file.name.parent.parent
        if _SLACK_DAY.fullmatch(str(file.name)) and any(root / index in names for index in slack.INDEXES):
            exports.setdefault(root, []).append(file)
        else:
            yield from _read_file(file, options, depth)
    for root, days in exports.items():
        indexes = [file for file in found if file.name.name in slack.INDEXES and file.name.parent == root]
        yield from _at_least_one(_read_slack(indexes, days, source, options), options.log)


def _read_slack(indexes: list[File], days: list[File], source: str, options: Options) -> Iterator[Conversation]:
    workspace = slack.workspace({file.name.name: _json_values(file, options) for file in indexes})
    channels: dict[str, list[File]] = {}
    for day in days:
        channels.setdefault(day.name.parent.name, []).append(day)
    assembler = Assembler(options, source)
    for name, channel_days in channels.items():
        posts = [post for day in channel_days for post in _json_values(day, options)]
        with _reporting(f"{source}: channel {name}", options.log):
            yield from assembler.conversations([slack.channel(name, posts, workspace)], name)


def _json_values(file: File, options: Options) -> list[Any]:
    with _reporting(file.source, options.log), file.open() as stream:
        document = _document(file, stream.read(documents.SAMPLE_BYTES), stream, options)
        return [value for _, value in records(document)]
    return []


def _read_file(file: File, options: Options, depth: int = 0) -> Iterator[Conversation]:
    with _reporting(file.source, options.log), file.open() as stream:
        sample = stream.read(documents.SAMPLE_BYTES)
        if not sample.startswith(_ZIP_START):
            yield from _read_document(file, _document(file, sample, stream, options), options)
            return
        if depth == _MAX_ZIP_DEPTH:
            raise FormatError(f"zips are nested over the limit of {_MAX_ZIP_DEPTH} deep")
        # A zip is read from its end, and neither a pipe nor another zip can jump there.
        can_jump = stream.seekable() and not depth
        packed = stream if can_jump else io.BytesIO(sample + files.held(stream, "a zip in a zip or a pipe"))
        with files.opened_zip(packed) as archive:
            yield from _read_zip(file, archive, options, depth + 1)


def _read_zip(file: File, archive: ZipFile, options: Options, depth: int) -> Iterator[Conversation]:
    if word.BODY in archive.namelist():
        return _read_document(file, documents.from_text(word.text_of(archive), options.columns), options)
    if "xl/workbook.xml" in archive.namelist():
        raise FormatError("this is a spreadsheet. Save it as CSV")
    return _read_files(files.in_zip(archive, file), file.source, options, depth)


def _document(file: File, sample: bytes, rest: IO[bytes], options: Options) -> Document:
    encoding = options.encoding or documents.encoding_of(sample)
    if not options.encoding and not encoding.startswith("utf"):
        options.log.warn(f"{file.source}: read as {encoding}. If letters look wrong, use --encoding.")
    return documents.from_bytes(sample, rest, encoding, options.columns)


def _read_document(file: File, document: Document, options: Options) -> Iterator[Conversation]:
    assembler = Assembler(options, file.source)
    name = str(file.name.parent / file.name.stem)
    if reader := text_format(document, options.input_format, file.name.suffix):
        return _at_least_one(assembler.conversations(reader.chats(document), name), options.log)
    return _at_least_one(_read_json(file, document, assembler, name, options), options.log)


def _read_json(
    file: File, document: Document, assembler: Assembler, name: str, options: Options
) -> Iterator[Conversation]:
    loose: dict[str | None, list[Any]] = {}
    understood = 0
    for number, (line, value) in enumerate(records(document), 1):
        if number > _MAX_FALSE_STARTS and not understood:
            raise FormatError(f"gave up, because none of the first {_MAX_FALSE_STARTS} values could be read")
        with _reporting(f"{file.source}: line {line}", options.log):
            if isinstance(value, FormatError):
                raise value
            if messages.is_message(value):
                loose.setdefault(messages.conversation_of(value), []).append(value)
            else:
                default_id = name if number == 1 else f"{name}:{number}"
                yield from assembler.conversations(json_chats(value, options.input_format), default_id)
            understood += 1
    chats: list[Chat] = []
    for chat_id, group in loose.items():
        with _reporting(f"{file.source}: conversation {chat_id}" if chat_id else file.source, options.log):
            chats += json_chats({"id": chat_id, "messages": group}, options.input_format)
    yield from assembler.conversations(chats, name)


def _at_least_one(conversations: Iterable[Conversation], log: ReadLog) -> Iterator[Conversation]:
    """A source without a turn is an error, unless an error has already said why."""
    is_empty, earlier_failures = True, log.failures
    for conversation in conversations:
        is_empty = False
        yield conversation
    if is_empty and log.failures == earlier_failures:
        raise FormatError(_EXPECTED)
