"""The fact model's network, trained on a fold's seen relations and asked for any by description."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from math import inf, prod
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from personagraph.conversation import Turn
from personagraph.corpus.labelled import Label
from personagraph.extraction.context import NumberedTurn
from personagraph.extraction.decoding import Probabilities, decode_described
from personagraph.extraction.tags import Tags
from personagraph.extraction.windows import Window
from personagraph.research.zero_shot.triplets import Sentence, Triplet
from personagraph.training.loop import OnStep
from personagraph.training.reading import read_windows
from personagraph.training.settings import Settings
from personagraph.training.targets import Lesson, Unit, lesson
from personagraph.training.trainee import Trainee

_SPEAKER = "i"  # as PersonaExt writes the speaker, so that this head is the speaker's marker
_SENTENCES_PER_UNIT = 3
_MOST_CANDIDATES = 4


class Reading(NamedTuple):
    """A sentence's logits, with a column for each of the fold's `relations`."""

    sentence: Sentence
    window: Window
    tags: Tags[Probabilities]
    logits: Probabilities
    relations: list[str]

    def triplets(self, allowed: dict[str, float]) -> list[tuple[Triplet, float]]:
        """The likeliest triplets with their scores, best first. `allowed` gives what each relation's logits lose."""
        columns = [self.relations.index(name) for name in allowed]
        logits = self.logits[:, columns] - np.array(list(allowed.values()), np.float32)
        candidates = decode_described(self.window, self.tags, logits, list(allowed), least_logit=-inf)
        return [
            (
                Triplet(self._positions(each.subject), self._positions(each.object), each.relation),
                prod(each.confidence[1:]),
            )
            for each in islice(candidates, _MOST_CANDIDATES)
        ]

    def _positions(self, slots: range) -> tuple[int, ...]:
        return self.sentence.positions(self.window.text(slots))


class Reader:
    def __init__(self, descriptions: dict[str, str], settings: Settings) -> None:
        self._trainee = Trainee(settings, learns_from_examples=False)
        self._descriptions = {
            name: self._trainee.windows.description(name, text) for name, text in descriptions.items()
        }
        self._settings = settings

    def fit(self, sentences: list[Sentence], per_relation: int, checkpoint: Path, on_step: OnStep) -> None:
        """Each epoch draws up to `per_relation` sentences of each relation, so that none outweighs the rest."""
        by_relation: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in sentences:
            by_relation[sentence.triplets[0].relation].append(sentence)
        chance = Random(self._settings.seed)

        def epoch() -> Iterator[Unit]:
            for name, pool in by_relation.items():
                drawn = map(self._lesson, chance.sample(pool, len(pool)))
                lessons = list(islice((each for each in drawn if each.targets), per_relation))
                for first in range(0, len(lessons), _SENTENCES_PER_UNIT):
                    yield Unit(lessons[first : first + _SENTENCES_PER_UNIT], {_apart(name): self._descriptions[name]})

        self._trainee.fit((list(epoch()) for _ in range(self._settings.epochs)), checkpoint, on_step)

    def read(self, sentences: Sequence[Sentence]) -> list[Reading]:
        network, relations = self._trainee.network, list(self._descriptions)
        vectors = np.array([each.vectors[0] for each in read_windows(network, list(self._descriptions.values()))])
        windows = [self._window(sentence) for sentence in sentences]
        return [
            Reading(sentence, window, output.tags, np.einsum("sf,rf->sr", output.features, vectors), relations)
            for sentence, window, output in zip(sentences, windows, read_windows(network, windows), strict=True)
        ]

    def _window(self, sentence: Sentence) -> Window:
        turn = Turn(speaker=_SPEAKER, text=" ".join(sentence.tokens))
        return next(self._trainee.windows.windows((NumberedTurn(0, turn),)))

    def _lesson(self, sentence: Sentence) -> Lesson:
        labels = [
            Label(sentence.text(head), _apart(name), sentence.text(tail)) for head, tail, name in sentence.triplets
        ]
        return lesson(self._window(sentence), labels, built_in=False)


def _apart(name: str) -> str:
    """Many of PersonaExt's names are those of built-in relations, which play no part here."""
    return f"@{name}"
