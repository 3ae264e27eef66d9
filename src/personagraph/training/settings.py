"""The settings of a training run. The defaults are those of the bundled model's first stage."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    encoder: str = "intfloat/e5-small-v2"
    epochs: int = 5
    learning_rate: float = 1.6e-4
    new_weights_rate: float = 6.25  # times that of pretrained ones
    batch_tokens: int = 1536
    frozen_layers: int = 0  # the encoder's lowest, which saves time and keeps what they know
    rehearsal: float = 0.5  # rehearsed turns for each new one
    seed: int = 0
    start_from: Path | None = None  # the checkpoint of an earlier run with the same encoder
