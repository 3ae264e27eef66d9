"""From the clues of many excerpts to inferred facts. The work of a turn grows with the people, not with the turns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from math import prod
from typing import TYPE_CHECKING

from personagraph.facts import Fact, Statement
from personagraph.people.stated import COUPLES, Stated
from personagraph.relations import RELATIONS
from personagraph.settling.cast import bearers_of, named
from personagraph.settling.entries import fact_id

if TYPE_CHECKING:
    from personagraph.people.clues import Clue, Reading

Claim = tuple[str, str, str]  # subject, relation and object

_CLUES_KEPT = 3
_SUREST = 0.999


@dataclass(frozen=True)
class _Support:
    best: tuple["Clue", ...] = ()
    weight: float = 0.0  # the sum of the clues' squared scores, in which faint ones count for little
    since: datetime | None = None

    def __add__(self, other: "_Support") -> "_Support":
        """Excerpts overlap, and a turn that two of them point to is one clue."""
        by_turn: dict[int, Clue] = {}
        for clue in sorted(self.best + other.best, key=lambda clue: -clue.score):
            by_turn.setdefault(clue.evidence.turn, clue)
        since = min(filter(None, (self.since, other.since)), default=None)
        return _Support(tuple(by_turn.values())[:_CLUES_KEPT], self.weight + other.weight, since)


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

        def pair_of(names: Iterable[str]) -> frozenset[str]:
            return frozenset(map(people.__getitem__, names))

        likely = {pair_of(claim[::2]) for claim, support in claims if support.best[0].score >= self._min_score}
        claims = [each for each in claims if pair_of(each[0][::2]) in likely]
        still_open = {frozenset(pair) for reading in self._open for pair in reading.pairs}
        excerpts: Counter[frozenset[str]] = Counter()
        for names in {frozenset(claim[::2]) for claim, _ in claims}:
            excerpts[pair_of(names)] += self._together[names] + (names in still_open)
        rivals: dict[frozenset[str], dict[Claim, _Support]] = defaultdict(dict)
        for (subject, relation, object_), support in claims:
            claim, own = (people[subject], relation, people[object_]), rivals[pair_of((subject, object_))]
            claim = next((each for each in own if each == _inverse(claim)), claim)
            own[claim] = own.get(claim, _Support()) + support
        facts = (_likeliest(own, excerpts[pair]) for pair, own in rivals.items() if len(pair) == 2)
        return _consistent(self._stated.unopposed([each for each in facts if each.score >= self._min_score], people))

    def _people(self, names: Iterable[str]) -> dict[str, str]:
        """Who each name stands for, in the spelling of the stated facts."""
        owners = {alias: owner for reading in self._open for alias, owner in reading.owners.items()} | self._owners
        speakers, stated = self._speakers, self._stated.people
        known = {name: name for name in (*speakers, *stated, *names, *owners, *owners.values())}
        bearers = known | bearers_of(named(known, speakers), speakers, self._stated.own_names)
        joins: dict[str, str] = {}

        def person(name: str) -> str:
            key = bearers[name]
            while key in joins:
                key = joins[key]
            return key

        for alias, owner in owners.items():
            kept, lost = sorted((person(owner), person(alias)), key=lambda each: each not in speakers)
            if lost != kept and lost not in speakers:
                joins[lost] = kept
        spellings = {person(name): name for name in sorted(stated, key=len) if person(name) not in speakers}
        return {name: spellings.get(person(name), person(name)) for name in known}


def _supports(reading: "Reading") -> Iterator[tuple[Claim, _Support]]:
    return ((clue[:3], _Support((clue,), clue.score**2, clue.evidence.time)) for clue in reading.clues)


def _inverse(claim: Claim) -> tuple[str, str | None, str]:
    return claim[2], RELATIONS[claim[1]].inverse, claim[0]


def _likeliest(rivals: Mapping[Claim, _Support], excerpts: int) -> Fact:
    """Each excerpt is a chance to err, so their number divides the odds. Further clues win that back, but no more."""
    (subject, relation, object_), support = max(rivals.items(), key=lambda rival: rival[1].weight)
    clues = [support.best[0], *(each for each in support.best[1:] if each.score > 0.5)]
    scores = [min(clue.score, _SUREST) for clue in clues]
    odds = prod(score / (1 - score) for score in scores) / excerpts
    share = support.weight / sum(each.weight for each in rivals.values())
    return Fact(
        id=fact_id(subject, RELATIONS[relation], object_),
        subject=subject,
        relation=relation,
        object=object_,
        past=False,
        score=round(share * min(odds / (1 + odds), scores[0]), 3),
        inferred=True,
        since=support.since,
        until=None,
        evidence=tuple(sorted((clue.evidence for clue in clues), key=lambda quote: quote.turn)),
    )


def _consistent(facts: list[Fact]) -> list[Fact]:
    """Where one person would be in two couples, the likelier stands."""
    taken: set[str] = set()
    beaten = set()
    for fact in sorted((each for each in facts if each.relation in COUPLES), key=lambda fact: -fact.score):
        if taken.isdisjoint((fact.subject, fact.object)):
            taken |= {fact.subject, fact.object}
        else:
            beaten.add(fact.id)
    return [fact for fact in facts if fact.id not in beaten]
