"""The stages of a long experiment. Each keeps its result in a file, and is skipped where that file exists."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from personagraph.training.saving import replacing


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch_size: int


class Listener(NamedTuple):
    on_stage: Callable[[str], None]
    on_step: Callable[[int, int, float], None]


def stage_file(folder: Path, name: str, *inputs: object) -> Path:
    """A file named for all that its contents depend on, so that runs share what they can and nothing else."""
    file = folder / name
    return file.with_stem(f"{file.stem}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:8]}")


def write_json(file: Path, content: object, indent: int | None = None) -> None:
    with replacing(file) as partial:
        partial.write_text(json.dumps(content, indent=indent) + "\n", "utf-8")


def cached(file: Path, make: Callable[[], object]) -> Any:
    """What `make` gives, as JSON reads it back."""
    if not file.exists():
        write_json(file, make())
    return json.loads(file.read_bytes())
