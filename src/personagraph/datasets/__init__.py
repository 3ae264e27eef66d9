"""The public data sets, and where they are kept."""

import shlex
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from personagraph.errors import DatasetError, OptionError, needs_extra

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class DataFile:
    """A file in a set's folder. `source` is its address below `GITHUB` or a mirror."""

    name: str
    source: str
    sha256: str


@dataclass(frozen=True)
class Dataset:
    name: str
    summary: str
    credit: str
    terms: str
    megabytes: float
    files: tuple[DataFile, ...]


DATASETS = {
    name: Dataset(name, **fields | {"files": tuple(DataFile(**file) for file in fields["files"])})
    for name, fields in tomllib.loads(files(__package__).joinpath("datasets.toml").read_text("utf-8")).items()
}


def dataset_named(name: str) -> Dataset:
    if name not in DATASETS:
        raise OptionError(f"unknown data set {name!r}. Choose from: {', '.join(DATASETS)}")
    return DATASETS[name]


def data_folder(data: Path | None) -> Path:
    """The folder that holds the sets: `data`, or else the user's cache."""
    if data:
        return data.expanduser()
    with needs_extra("train"):
        import pooch
    return Path(pooch.os_cache("personagraph"), "data")


def locate(name: str, data: Path | None) -> Path:
    """The folder of a set that is already on this machine. Contents go unchecked, so a fuller copy works too."""
    folder = data_folder(data) / name
    for file in dataset_named(name).files:
        if not (folder / file.name).is_file():
            command = ["personagraph", "datasets", "download", name, *(["--data", str(data)] if data else [])]
            raise DatasetError(f"{folder / file.name} is missing. Run: {shlex.join(command)}")
    return folder
