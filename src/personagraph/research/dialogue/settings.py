"""The settings of the runs on DialogRE and DDRel."""

from dataclasses import dataclass, replace

from personagraph.training.settings import Settings

PEOPLE = Settings(epochs=8, learning_rate=1.3e-4, new_weights_rate=8, batch_tokens=900, frozen_layers=3)
TEACHER = Settings(
    "FacebookAI/roberta-base", epochs=8, learning_rate=5e-5, new_weights_rate=18, batch_tokens=900, frozen_layers=4
)


@dataclass(frozen=True)
class Plan:
    """The budget of a comparison. A ranker is trained first, and each single-pass method goes on from it."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    ranker_epochs: int = 12
    epochs: int = 4
    share: float = 1.0  # of the training set in each of those epochs
    frozen_layers: int = 0  # in those epochs
    conversational: bool = True  # whether to measure F1c, which reads each dialogue once a turn
    seed: int = 0

    @property
    def first_stage(self) -> Settings:
        return Settings(self.encoder, self.ranker_epochs, 1.5e-4, new_weights_rate=7, batch_tokens=900, seed=self.seed)

    @property
    def second_stage(self) -> Settings:
        return replace(self.first_stage, epochs=self.epochs, learning_rate=1e-4, frozen_layers=self.frozen_layers)
