"""What has been stated that bears on inferred relations. A stated fact always wins."""

from collections.abc import Iterable, Mapping
from itertools import product
from math import inf
from operator import itemgetter

from personagraph.facts import Fact, Statement
from personagraph.relations import RELATIONS
from personagraph.settling.cues import couples_ended

COUPLES = ("spouse", "partner")
_DENIED_BY = {denial: name for name, relation in RELATIONS.items() for denial in relation.ends_any}


class Stated:
    def __init__(self) -> None:
        self.people: dict[str, None] = {}
        self.own_names: dict[tuple[str, str], None] = {}  # speaker and name
        self._pairs: set[tuple[str, str]] = set()
        self._ruled_out: dict[tuple[str, str], float] = {}  # for a person and a relation, the last turn that it covers

    def add(self, statements: Iterable[Statement]) -> None:
        for each in (each for each in statements if each.relation in RELATIONS):
            relation, is_present = RELATIONS[each.relation], each.status == "present"
            self.people[each.subject] = None
            if relation.name in ("name", "nickname") and is_present and each.subject == each.quote.speaker:
                self.own_names[each.subject, each.object] = None
            elif relation.object_kind == "person" and each.status != "ended":
                self.people[each.object] = None
                self._pairs.add((each.subject, each.object))
                if relation.name in COUPLES and is_present:
                    self._rule_out((each.subject, each.object), COUPLES)
            elif relation.name in _DENIED_BY and is_present:
                self._rule_out([each.subject], [_DENIED_BY[relation.name]])
            elif is_present:
                self._rule_out([each.subject], couples_ended(each))
            if relation.name in ("relationship", *COUPLES) and each.status in ("ended", "past"):
                self._rule_out([each.subject], COUPLES, until=each.quote.turn)

    def unopposed(self, inferred: Iterable[Fact], people: Mapping[str, str]) -> list[Fact]:
        """Those whose pair has no stated relation, even a past one, and that no denial or break-up rules out."""
        pairs = {frozenset(people[name] for name in pair) for pair in self._pairs}
        latest_last = sorted(self._ruled_out.items(), key=itemgetter(1))
        ruled_out = {(people[name], relation): turn for (name, relation), turn in latest_last}

        def is_opposed(fact: Fact) -> bool:
            sides = (fact.subject, fact.relation), (fact.object, RELATIONS[fact.relation].inverse or "")
            is_ruled_out = any(ruled_out.get(side, -1) >= fact.evidence[-1].turn for side in sides)
            return is_ruled_out or frozenset((fact.subject, fact.object)) in pairs

        return [fact for fact in inferred if not is_opposed(fact)]

    def _rule_out(self, people: Iterable[str], relations: Iterable[str], until: float = inf) -> None:
        for side in product(people, relations):
            self._ruled_out[side] = max(until, self._ruled_out.get(side, 0))
