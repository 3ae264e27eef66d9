"""What the compared methods share: the data, the ranker that they start from, and how they are trained and scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from personagraph.corpus.dialogues import Dialogue
from personagraph.research.dialogue.dialogre import Episode, read_dialogre
from personagraph.research.dialogue.dialogre_scoring import Scorer
from personagraph.research.dialogue.evaluation import Figures, on_dialogre, read_episodes, tuned_fallback
from personagraph.research.dialogue.mixture import Source, epochs
from personagraph.research.dialogue.settings import Plan
from personagraph.research.stages import Listener, stage_file
from personagraph.training.people.network import PairNetwork
from personagraph.training.people.trainee import Network, Trainee
from personagraph.training.settings import Settings


@dataclass(frozen=True)
class Bench:
    plan: Plan
    data: Path | None
    folder: Path  # for checkpoints, predictions and pictures
    listener: Listener

    @cached_property
    def train(self) -> list[Episode]:
        return read_dialogre(self.data, "train")

    @cached_property
    def dev(self) -> list[Episode]:
        return read_dialogre(self.data, "dev")

    @cached_property
    def test(self) -> list[Episode]:
        return read_dialogre(self.data, "test")

    @cached_property
    def ranker(self) -> Trainee[PairNetwork]:
        """The single-pass network with nothing added."""
        settings, source = self.plan.first_stage, Source([each.dialogue for each in self.train], has_cast=True)
        trainee = Trainee(PairNetwork, settings)
        self.listener.on_stage("ranker")
        checkpoint = stage_file(self.folder, "ranker.pt", settings)
        trainee.fit(epochs([source], settings.epochs, settings.seed), checkpoint, self.listener.on_step)
        return trainee

    def continued(
        self,
        name: str,
        kind: Callable[[Settings], Network],
        start: PairNetwork,
        dialogues: Sequence[Dialogue] = (),
    ) -> Trainee[Network]:
        """A network that takes the weights that it shares with `start`, and trains on `dialogues` or on DialogRE."""
        settings = self.plan.second_stage
        trainee = Trainee(kind, settings)
        trainee.network.take_weights(start)
        source = Source(dialogues or [each.dialogue for each in self.train], self.plan.share, has_cast=True)
        trainee.fit(epochs([source], settings.epochs, settings.seed + 1), self.checkpoint(name), self.listener.on_step)
        return trainee

    def checkpoint(self, name: str) -> Path:
        self.listener.on_stage(name)
        return stage_file(self.folder, f"{name}.pt", self.plan.first_stage, self.plan.second_stage, self.plan.share)

    def predictions(self, name: str) -> Path:
        return self.folder / f"{name}.predictions.jsonl"

    def scored(self, name: str, score: Scorer) -> Figures:
        """The figures on DialogRE's test set, with T2 chosen on dev."""
        fallback, dev_f1 = tuned_fallback(score, self.dev)
        logits = read_episodes(score, self.test, self.plan.conversational)
        return on_dialogre(self.test, logits, fallback, self.predictions(name)) | {"dev_f1": dev_f1}
