"""Downloading a public data set. A file gets its name only once it has passed its checksum."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import HttpUrl, ValidationError

from personagraph.datasets import GITHUB, DataFile, Dataset, data_folder
from personagraph.errors import DatasetError, OptionError, needs_extra
from personagraph.research.personaext_folds import FOLD_FILES, ROWS, merge_folds

with needs_extra("train"):
    import pooch
    import requests

pooch.get_logger().setLevel(logging.WARNING)

Track = Callable[[Sequence[Any]], Iterable[Any]]


def download(dataset: Dataset, data: Path | None, mirror: str = GITHUB, track: Track = iter) -> Path:
    """Fetch the files that a set's folder lacks, and give the folder. `track` wraps the loop, to show progress."""
    try:
        mirror = str(HttpUrl(mirror)).rstrip("/")
    except ValidationError:
        raise OptionError(f"the mirror {mirror!r} is not a full http:// or https:// address") from None
    folder = data_folder(data) / dataset.name
    if missing := _missing_files(dataset, folder):
        fetch = _fetch_personaext if dataset.name == "personaext" else _fetch_files
        fetch(missing, folder, mirror, track)
    return folder


def _missing_files(dataset: Dataset, folder: Path) -> list[DataFile]:
    missing = []
    for file in dataset.files:
        path = folder / file.name
        if not path.exists():
            missing.append(file)
        elif not _matches(file, path.read_bytes()):
            # It may be the user's own work, so it is not ours to replace.
            raise DatasetError(f"{path} differs from the published file. Move or delete it, then download again.")
    return missing


def _matches(file: DataFile, content: bytes) -> bool:
    if file.name == ROWS:
        content = b"".join(sorted(content.splitlines(keepends=True)))
    return hashlib.sha256(content).hexdigest() == file.sha256


def _fetch_files(files: list[DataFile], folder: Path, mirror: str, track: Track) -> None:
    for file in track(files):
        _retrieve(f"{mirror}/{file.source}", folder / file.name, file.sha256)


def _fetch_personaext(files: list[DataFile], folder: Path, mirror: str, track: Track) -> None:
    url = f"{mirror}/{files[0].source}"
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        published = {name: _retrieve(f"{url}/{name}", Path(scratch, name)).read_bytes() for name in track(FOLD_FILES)}
        try:
            merged = merge_folds(published)
        except (ValueError, LookupError, TypeError) as error:
            raise _wrong_content(url) from error
        if not all(_matches(file, merged[file.name]) for file in files):
            raise _wrong_content(url)
        for file in files:
            staged = Path(scratch, file.name)
            staged.write_bytes(merged[file.name])
            staged.replace(folder / file.name)


def _retrieve(url: str, path: Path, sha256: str | None = None) -> Path:
    try:
        pooch.retrieve(url, sha256, path.name, path.parent)
    except requests.RequestException as error:
        response = error.response
        cause = error if response is None else f"{response.status_code} {response.reason}"
        raise DatasetError(f"{url}: the download failed: {cause}\nTry again, or use --mirror.") from error
    except ValueError as error:
        raise _wrong_content(url) from error
    return path


def _wrong_content(url: str) -> DatasetError:
    return DatasetError(f"{url}: the download fails its checksum and was discarded. Try another server with --mirror.")
