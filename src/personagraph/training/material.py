"""What a run learns from, and how that is dealt into epochs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from personagraph.corpus.labelled import Example, LabelledConversation, examples
from personagraph.errors import InputError, OptionError
from personagraph.extraction.windows import WindowMaker
from personagraph.training.distillation import Teacher
from personagraph.training.settings import Settings
from personagraph.training.targets import Unit
from personagraph.training.units import groups, sampled, units


@dataclass(frozen=True)
class Material:
    corpus: Sequence[LabelledConversation]
    rehearsed: Sequence[LabelledConversation] = ()  # sampled anew for each epoch, so that a model keeps what it knew
    unlabelled: Sequence[LabelledConversation] = ()
    teacher: Path | None = None  # a model's folder; it reads `corpus` and `unlabelled`

    def __post_init__(self) -> None:
        if self.unlabelled and not self.teacher:
            raise OptionError("unlabelled conversations need a teacher to read them. Name one with --teacher.")
        if labelled := next((each for each in self.unlabelled if each.own or any(each.labels)), None):
            raise InputError(f"{labelled.origin}: this conversation has labels, so it belongs in the corpus.")
        if not (_for_training(self.corpus) and self.dev()):
            raise InputError(
                f"{len(self.corpus)} conversations are too few: about a tenth are held out, and both parts need some."
            )

    def dev(self) -> list[Example]:
        return list(examples(each for each in (*self.corpus, *self._familiar()) if each.is_dev))

    def epochs(self, windows: WindowMaker, settings: Settings) -> Iterator[list[Unit]]:
        new, familiar, unlabelled = map(_for_training, (self.corpus, self._familiar(), self.unlabelled))
        advice = {}
        if self.teacher:
            teacher = Teacher(self.teacher, windows)
            advice = teacher.advise(new, unlabelled)
            new += teacher.label(unlabelled)
        chance, pool = Random(settings.seed), groups(familiar)
        for _ in range(settings.epochs):
            chosen = [*groups(new), *sampled(pool, round(settings.rehearsal * len(new)), chance)]
            yield list(units(chosen, windows, advice, chance))

    def _familiar(self) -> list[LabelledConversation]:
        new = {each.origin for each in self.corpus}
        return [each for each in self.rehearsed if each.origin not in new]


def _for_training(conversations: Sequence[LabelledConversation]) -> list[Example]:
    return list(examples(each for each in conversations if not each.is_dev))
