"""The files in a folder or a zip. A zip is read in place; nothing from it is written to disk."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from personagraph.readers.chats import FormatError

MAX_UNPACKED_BYTES = 20_000_000_000
MAX_HELD_BYTES = 100_000_000
MAX_PACKING_RATIO = 500

SLACK_DAY = r"[^/]+/\d{4}-\d\d-\d\d\.json"
CHAT_SUFFIXES = (".txt", ".md", ".log", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".vtt", ".srt", ".docx", ".zip")
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^./]|~\$|__MACOSX/)")
# For each kind of export, the files that hold its chats, and files that show a folder to be such an export.
_EXPORTS = {
    r"conversations(?:-\d+)?\.json": r"chat\.html|(?:users?|projects|message_feedback|shared_conversations)\.json",
    r"_chat\.txt|[^/]*WhatsApp[^/]*\.txt": r"0000\d{4}-[^/]+|[A-Z]{3}-\d{8}-WA[^/]+",
    r"result\.json": r"(?:chats/chat_\d+/)?(?:files|photos|stickers)/[^/]+",
    SLACK_DAY: r"(?:users|org_users|channels)\.json",
}


@dataclass(frozen=True)
class File:
    """`source` is its whole path; `name` is its path from what the caller gave, and names its conversations."""

    source: str
    name: PurePosixPath
    open: Callable[[], AbstractContextManager[IO[bytes]]]


def on_disk(path: Path, name: str) -> File:
    return File(str(path), PurePosixPath(name), lambda: path.open("rb"))


def in_folder(folder: Path) -> list[File]:
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return [on_disk(path, name) for name, path in sorted(paths.items()) if not _HIDDEN.search(name)]


def opened_zip(stream: IO[bytes]) -> ZipFile:
    with _zip_errors():
        return ZipFile(stream)


def opened_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    # zipfile unpacks the other methods without a bound on memory.
    if member.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
        raise FormatError("the zip is packed by an unusual method. Unpack it and read the folder")
    with _zip_errors():
        return archive.open(member)


def in_zip(archive: ZipFile, outer: File) -> list[File]:
    members = {member.filename.replace("\\", "/").lstrip("/"): member for member in archive.infolist()}
    _check_size([member for name, member in members.items() if name.lower().endswith(CHAT_SUFFIXES)])
    return [
        File(
            f"{outer.source}/{name}",
            outer.name.parent / outer.name.stem / name,
            partial(opened_member, archive, member),
        )
        for name, member in sorted(members.items())
        if name and not name.endswith("/") and not _HIDDEN.search(name)
    ]


def chat_files(files: list[File]) -> list[File]:
    """Leave out media, and what an export holds besides its chats, such as settings and uploaded documents."""
    names = [str(file.name) for file in files]
    roots: set[PurePosixPath] = set()
    chats: set[str] = set()
    for chat_pattern, sign_pattern in _EXPORTS.items():
        signed = {root for root, _ in _under_roots(names, sign_pattern)}
        for root, name in _under_roots(names, chat_pattern):
            if root in signed:
                roots.add(PurePosixPath(root))
                chats.add(name)
    return [
        file
        for file, name in zip(files, names, strict=True)
        if name in chats or (name.lower().endswith(CHAT_SUFFIXES) and roots.isdisjoint(file.name.parents))
    ]


def held(stream: IO[bytes], what: str) -> bytes:
    """All of a stream that cannot be read piece by piece."""
    data = stream.read(MAX_HELD_BYTES + 1)
    if len(data) > MAX_HELD_BYTES:
        raise FormatError(f"{what} is over the limit of {MAX_HELD_BYTES // 10**6} MB")
    return data


@contextmanager
def _zip_errors() -> Iterator[None]:
    """Besides BadZipFile, zipfile raises these for a password, an unknown version or an impossible offset."""
    try:
        yield
    except (RuntimeError, ValueError, OverflowError) as error:
        raise FormatError(f"the zip cannot be opened ({error}). Unpack it and read the folder") from None


def _under_roots(names: list[str], pattern: str) -> Iterator[tuple[str, str]]:
    ending = re.compile(f"(|.*?/)(?:{pattern})")
    return ((found[1], name) for name in names if (found := ending.fullmatch(name)))


def _check_size(members: list[ZipInfo]) -> None:
    """The declared sizes can be trusted: zipfile reads no further than they say."""
    unpacked = sum(member.file_size for member in members)
    packed = sum(member.compress_size for member in members)
    if unpacked > min(MAX_UNPACKED_BYTES, max(MAX_HELD_BYTES, packed * MAX_PACKING_RATIO)):
        raise FormatError(
            f"the zip unpacks to {unpacked // 10**6:,} MB, over the limit of {MAX_UNPACKED_BYTES // 10**9} GB or"
            f" {MAX_PACKING_RATIO} times its own size. If you trust it, unpack it and read the folder"
        )
