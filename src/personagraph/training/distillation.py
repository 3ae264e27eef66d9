"""A larger model's readings, as targets for the one in training."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from personagraph.corpus.evaluation import read_examples
from personagraph.corpus.labelled import Example
from personagraph.errors import ModelError
from personagraph.extraction.context import Exchange
from personagraph.extraction.decoding import Probabilities
from personagraph.extraction.model import FactModel
from personagraph.extraction.parallel import ordered_map, usable_cores
from personagraph.extraction.windows import Window, WindowMaker
from personagraph.relations import RELATIONS
from personagraph.training.targets import Advice

_SHARE_BESIDE_LABELS = 0.5


class Teacher:
    """It can have any tokenizer: its words are matched to the pupil's by their place in the text."""

    def __init__(self, folder: Path, pupil: WindowMaker) -> None:
        self._model, self._pupil = FactModel(folder), pupil
        if self._model.manifest.relations != tuple(RELATIONS):
            raise ModelError(f"{folder} cannot teach: it has other built-in relations than this release.")

    def label(self, turns: Iterable[Example]) -> list[Example]:
        """The turns, with the teacher's statements for labels. Subjects and statuses are learnt from those."""
        manifest = self._model.manifest
        return [
            turn._replace(
                labels=[each for each, sure in guesses if manifest.score(each.relation, sure) >= manifest.min_score]
            )
            for turn, guesses in read_examples(self._model, turns)
        ]

    def advise(self, labelled: Iterable[Example], unlabelled: Iterable[Example]) -> dict[Exchange, list[Advice]]:
        """For each turn, advice on each of the pupil's windows. Where there are no labels, it is the whole target."""
        shares = {each.exchange: 1.0 for each in unlabelled}
        shares |= {each.exchange: _SHARE_BESIDE_LABELS for each in labelled if each.built_in}

        def advice(exchange: Exchange) -> list[Advice]:
            return [(shares[exchange] * each).astype(np.float16) for each in self._opinions(exchange)]

        return dict(zip(shares, ordered_map(advice, shares, usable_cores()), strict=True))

    def _opinions(self, exchange: Exchange) -> Iterator[Probabilities]:
        """The teacher cuts context and long turns elsewhere, and gives zeros for a word that its window lacks."""
        readings = self._model.read(exchange)
        for window in self._pupil.windows(exchange):
            opinion = np.zeros((len(window.slots), len(RELATIONS) + 1), np.float32)
            if reading := next(readings, None):
                own_window, output = reading
                own_slots = _slots_by_place(own_window)
                # Backwards, so that a word that the teacher reads as several gets the opinion of the first.
                for place, slot in reversed(_slots_by_place(window).items()):
                    if place in own_slots:
                        opinion[slot] = output.tags.relation[own_slots[place]]
            yield opinion


def _slots_by_place(window: Window) -> dict[tuple[int, int | None], int]:
    """A place is a passage, counted from the last, and a character of its turn, or None for its marker."""
    distances = {id(passage): distance for distance, passage in enumerate(reversed(window.passages))}
    return {
        (distances[id(passage)], character): slot
        for slot, (passage, word) in enumerate(window.slots)
        for character in (range(word.start, word.end) if word else [None])
    }
