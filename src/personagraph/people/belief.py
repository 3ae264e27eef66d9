"""From the clues of many excerpts to inferred facts. The work of a turn grows with the people, not with the turns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from math import log
from typing import TYPE_CHECKING

from personagraph.facts import Fact, Statement
from personagraph.people.stated import Stated
from personagraph.relations import RELATIONS
from personagraph.settling.cast import bearers_of
from personagraph.settling.entries import fact_id

if TYPE_CHECKING:
    from personagraph.people.clues import Clue, Reading

Claim = tuple[str, str, str]  # subject, relation and object

_CLUES_KEPT = 3
_EXCERPTS_FOR_EACH_CLUE = 4  # one clue suffices in under 4 excerpts, two in under 16, and then three


@dataclass(frozen=True)
class _Support:
    best: tuple["Clue", ...] = ()
    weight: float = 0.0  # the sum of the clues' squared scores, in which faint ones count for little
    since: datetime | None = None

    def __add__(self, other: "_Support") -> "_Support":
        best = sorted(self.best + other.best, key=lambda clue: -clue.score)[:_CLUES_KEPT]
        since = min(filter(None, (self.since, other.since)), default=None)
        return _Support(tuple(best), self.weight + other.weight, since)


class Belief:
    """Each pair has one relation at most: the best supported, less the share of its rivals."""

    def __init__(self, min_score: float) -> None:
        self._min_score = min_score
        self._stated = Stated()
        self._speakers: dict[str, None] = {}
        self._owners: dict[str, str] = {}
        self._together: Counter[frozenset[str]] = Counter()  # excerpts
        self._supports: dict[Claim, _Support] = defaultdict(_Support)
        self._open: list[Reading] = []  # the last excerpt's, which a new turn may replace

    def add(self, statements: Iterable[Statement], readings: Iterable["Reading"]) -> None:
        self._stated.add(statements)
        for reading in readings:
            for closed in (each for each in self._open if each.number < reading.number):
                self._owners = closed.owners | self._owners
                self._together.update(map(frozenset, closed.pairs))
                for claim, support in _supports(closed):
                    self._supports[claim] += support
            self._speakers |= dict.fromkeys(reading.speakers)
            self._open = [reading]

    def facts(self) -> list[Fact]:
        claims = [*self._supports.items(), *chain.from_iterable(map(_supports, self._open))]
        people = self._people(name for claim, _ in claims for name in claim[::2])
        still_open = {frozenset(pair) for reading in self._open for pair in reading.pairs}
        rivals: dict[frozenset[str], dict[Claim, _Support]] = defaultdict(dict)
        excerpts: Counter[frozenset[str]] = Counter()
        for named in {frozenset(claim[::2]) for claim, _ in claims}:
            excerpts[frozenset(map(people.__getitem__, named))] += self._together[named] + (named in still_open)
        for (subject, relation, object_), support in claims:
            claim = people[subject], relation, people[object_]
            own = rivals[frozenset(claim[::2])]
            claim = next((each for each in own if each == _inverse(claim)), claim)
            own[claim] = own.get(claim, _Support()) + support
        facts = (_likeliest(own, excerpts[pair]) for pair, own in rivals.items() if len(pair) == 2)
        return _consistent(self._stated.unopposed([each for each in facts if each.score >= self._min_score], people))

    def _people(self, names: Iterable[str]) -> dict[str, str]:
        """Who each name stands for, in the spelling of the stated facts."""
        owners = {alias: owner for reading in self._open for alias, owner in reading.owners.items()} | self._owners
        stated = self._stated.people
        known = dict.fromkeys((*self._speakers, *stated, *names, *owners, *owners.values()))
        bearers = bearers_of(known, self._speakers, self._stated.own_names)
        people = {
            name: bearer if bearer in self._speakers else bearers[owners.get(name, name)]
            for name, bearer in bearers.items()
        }
        spellings = {people[name]: name for name in sorted(stated, key=len) if people[name] not in self._speakers}
        return {name: spellings.get(person, person) for name, person in people.items()}


def _supports(reading: "Reading") -> Iterator[tuple[Claim, _Support]]:
    return ((clue[:3], _Support((clue,), clue.score**2, clue.evidence.time)) for clue in reading.clues)


def _inverse(claim: Claim) -> tuple[str, str | None, str]:
    return claim[2], RELATIONS[claim[1]].inverse, claim[0]


def _likeliest(rivals: Mapping[Claim, _Support], excerpts: int) -> Fact:
    """A long conversation gives the model many chances to err, so there a relation has to show more than once."""
    (subject, relation, object_), support = max(rivals.items(), key=lambda rival: rival[1].weight)
    needed = min(1 + int(log(excerpts, _EXCERPTS_FOR_EACH_CLUE)), _CLUES_KEPT)
    clues = support.best[:needed]
    share = support.weight / sum(each.weight for each in rivals.values())
    return Fact(
        id=fact_id(subject, RELATIONS[relation], object_),
        subject=subject,
        relation=relation,
        object=object_,
        past=False,
        score=min(round(share * sum(clue.score for clue in clues) / needed, 3), 0.999),
        inferred=True,
        since=support.since,
        until=None,
        evidence=tuple(sorted({clue.evidence for clue in clues}, key=lambda quote: (quote.turn, quote.start))),
    )


def _consistent(facts: list[Fact]) -> list[Fact]:
    """Where one person would have two spouses, the likelier stands."""
    taken: set[tuple[str, str]] = set()
    beaten = set()
    for fact in sorted(facts, key=lambda fact: -fact.score):
        places = {(fact.subject, fact.relation), (fact.object, fact.relation)}
        if RELATIONS[fact.relation].single and not taken.isdisjoint(places):
            beaten.add(fact.id)
        else:
            taken |= places
    return [fact for fact in facts if fact.id not in beaten]
