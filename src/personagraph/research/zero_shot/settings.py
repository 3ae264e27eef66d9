"""The settings of a zero-shot run."""

from dataclasses import dataclass

from personagraph.training.settings import Settings

_SETTINGS = Settings(epochs=2, learning_rate=1e-4, batch_tokens=448, frozen_layers=3)


@dataclass(frozen=True)
class Plan:
    settings: Settings = _SETTINGS
    per_relation: int = 100  # sentences in each epoch
