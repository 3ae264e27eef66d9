"""Labelled turns to the units that a run trains on."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, zip_longest
from random import Random

from personagraph.corpus.labelled import Example
from personagraph.extraction.context import Exchange
from personagraph.extraction.windows import WindowMaker
from personagraph.relations import RELATIONS
from personagraph.training.targets import Advice, Unit, lesson

Group = list[Example]

_DESCRIBED_SHARE = 0.15  # of the built-in facts, which then teach the reading of descriptions too


def groups(turns: Iterable[Example]) -> list[Group]:
    """Neighbours with the same users' relations stay together, so that those descriptions are read once for all."""
    runs = ((own, list(run)) for own, run in groupby(turns, key=lambda each: each.own))
    return [group for own, run in runs for group in ([run] if own else [[each] for each in run])]


def sampled(pool: list[Group], turns: float, chance: Random) -> Iterator[Group]:
    """Groups at random, until they hold so many turns."""
    for group in chance.sample(pool, len(pool)):
        if turns <= 0:
            return
        turns -= len(group)
        yield group


def units(
    chosen: Iterable[Group], maker: WindowMaker, advice: Mapping[Exchange, list[Advice]], chance: Random
) -> Iterator[Unit]:
    for group in chosen:
        named = (label.relation for each in group for label in each.labels)
        built_in = [RELATIONS[name] for name in named if name in RELATIONS and chance.random() < _DESCRIBED_SHARE]
        in_play = {each.name: maker.description(each.name, each.description) for each in (*group[0].own, *built_in)}
        lessons = [
            lesson(window, each.labels, each.built_in)._replace(advice=advised)
            for each in group
            for window, advised in zip_longest(maker.windows(each.exchange), advice.get(each.exchange, ()))
        ]
        if lessons:
            yield Unit(lessons, in_play)
