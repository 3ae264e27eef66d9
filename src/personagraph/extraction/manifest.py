"""The files of a model folder, and what its manifest holds."""

import math
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ValidationError

from personagraph.errors import ModelError
from personagraph.extraction.decoding import Confidence
from personagraph.relations import RELATIONS, Relation

LOWER_FILE = "lower.onnx"
UPPER_FILE = "upper.onnx"
TOKENIZER_FILE = "tokenizer.json"
RELATION_VECTORS_FILE = "relations.npy"
TAUGHT_VECTORS_FILE = "taught.npy"
SHARED_FILES = (LOWER_FILE, UPPER_FILE, TOKENIZER_FILE, RELATION_VECTORS_FILE)  # which teaching leaves as they are

_MARGIN = 1e-4


def features(confidence: Confidence) -> list[float]:
    """The log of each probability, then the log odds of all being right at once."""
    clipped = [min(max(probability, _MARGIN), 1 - _MARGIN) for probability in confidence]
    joint = math.prod(clipped[1:])
    return [*map(math.log, clipped), math.log(joint / (1 - joint))]


class Calibration(BaseModel, frozen=True):
    """A logistic regression on `features`. The default leaves the joint probability as it is."""

    weights: tuple[float, ...] = (*[0.0] * len(Confidence._fields), 1.0)
    bias: float = 0.0

    def score(self, confidence: Confidence) -> float:
        log_odds = self.bias + sum(w * x for w, x in zip(self.weights, features(confidence), strict=True))
        # Never quite 1, so that min_score=1 means what it says.
        return min(round((1 + math.tanh(log_odds / 2)) / 2, 3), 0.999)


class _Versioned(BaseModel, frozen=True):
    format_version: int


class ManifestFile(_Versioned, frozen=True):
    """The file that says what a model's folder holds."""

    FILE: ClassVar[str]
    VERSION: ClassVar[int]
    MADE_BY: ClassVar[str]

    @classmethod
    def load(cls, folder: Path) -> Self:
        file = folder / cls.FILE
        if not file.is_file():
            raise ModelError(f"{folder} is not a model folder: it has no {cls.FILE}. `{cls.MADE_BY}` makes one.")
        try:
            if (version := _Versioned.model_validate_json(file.read_bytes()).format_version) != cls.VERSION:
                remedy = "Upgrade personagraph." if version > cls.VERSION else "Train it again."
                raise ModelError(f"{folder} has model format {version}; this release reads {cls.VERSION}. {remedy}")
            return cls.model_validate_json(file.read_bytes())
        except ValidationError as error:
            raise ModelError(f"{file} is damaged: {error.errors()[0]['msg']}") from None

    def save(self, folder: Path) -> None:
        (folder / self.FILE).write_text(self.model_dump_json(indent=2) + "\n", "utf-8")


class Manifest(ManifestFile, frozen=True):
    FILE: ClassVar = "model.json"
    VERSION: ClassVar = 3
    MADE_BY: ClassVar = "personagraph train"

    format_version: int = VERSION
    relations: tuple[str, ...]  # the rows of the relation vectors, after that of "no fact"
    calibration: Calibration = Calibration()
    own_calibration: Calibration = Calibration()  # for users' relations
    min_score: float = 0.5
    min_gate: float = 0.0  # a window with no slot above it gives no built-in fact, and can skip the upper layers
    taught: tuple[Relation, ...] = ()  # the rows of the taught vectors
    training: dict[str, Any] = {}  # settings and dev figures, for people to read

    def score(self, relation: str, confidence: Confidence) -> float:
        return (self.calibration if relation in RELATIONS else self.own_calibration).score(confidence)
