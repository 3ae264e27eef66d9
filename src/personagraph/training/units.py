"""Labelled turns to the units that a run trains on."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from random import Random

from personagraph.corpus.labelled import Example
from personagraph.extraction.windows import WindowMaker
from personagraph.relations import RELATIONS
from personagraph.training.targets import Unit, lesson

_DESCRIBED_SHARE = 0.15  # of the built-in facts, which then teach the reading of descriptions too


def units(turns: Iterable[Example], maker: WindowMaker, chance: Random) -> Iterator[Unit]:
    """Neighbours with the same users' relations make one unit, so that those descriptions are read once for all."""
    for own, group in groupby(turns, key=lambda each: each.own):
        for shared in [list(group)] if own else [[each] for each in group]:
            named = (label.relation for each in shared for label in each.labels)
            built_in = [RELATIONS[name] for name in named if name in RELATIONS and chance.random() < _DESCRIBED_SHARE]
            lessons = [
                lesson(window, each.labels, each.built_in) for each in shared for window in maker.windows(each.exchange)
            ]
            if lessons:
                yield Unit(
                    lessons, {each.name: maker.description(each.name, each.description) for each in (*own, *built_in)}
                )
