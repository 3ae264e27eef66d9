"""The files of a people model's folder, and what its manifest holds."""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from personagraph.extraction.manifest import ManifestFile

ENCODER_FILE = "encoder.onnx"
PAIRS_FILE = "pairs.onnx"


class PeopleManifest(ManifestFile, frozen=True):
    FILE: ClassVar = "people.json"
    VERSION: ClassVar = 1
    MADE_BY: ClassVar = "personagraph reproduce people"

    format_version: int = VERSION
    slope: float = 1.0  # with `bias`, a logistic regression on the log odds of an everyday label
    bias: float = 0.0
    min_score: float = 0.5
    fallback: float = 0.5  # DialogRE's T2
    training: dict[str, Any] = Field(default_factory=dict)  # settings and dev figures, for people to read

    def score(self, logit: float) -> float:
        return float(1 + np.tanh((self.slope * logit + self.bias) / 2)) / 2
