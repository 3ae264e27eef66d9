"""The settings of a construction."""

from dataclasses import dataclass

from personagraph.research.stages import Schedule

_SCHEDULE = Schedule(epochs=1, learning_rate=3e-5, batch_size=32)


@dataclass(frozen=True)
class Plan:
    encoder: str = "google-bert/bert-base-uncased"
    schedule: Schedule = _SCHEDULE
    pairs: int = 30_000  # that both classifiers learn from, in each epoch
    dialogues: int | None = None  # the most that are labelled
    seed: int = 0
