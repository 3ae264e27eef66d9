"""How a statement confirms, replaces, ends or removes earlier ones. Where it cannot tell, both stand."""

from collections.abc import Iterable, Iterator
from itertools import groupby, product

from personagraph.facts import Statement
from personagraph.relations import Relation, RelationTable
from personagraph.settling import cues
from personagraph.settling.cast import may_be_several
from personagraph.settling.entries import Entry, Shelf
from personagraph.settling.places import HOME, is_part_by_name, rules_out, standard_place
from personagraph.settling.values import Key, differs, value_key

# What no longer holds is applied first, so that "I quit my job, I'm at Initech now" does not end Initech.
_ORDER_IN_TURN = ("retracted", "ended", "past", "present")
# One job or one couple can stand under several relations, and "I quit" or "we split up" ends it under each.
_SIDES_OF_ONE_THING = (("employed_by_company", "employed_by_general"), ("relationship", "partner", "spouse"))


def turn_of(statement: Statement) -> tuple[str, int]:
    quote = statement.quote
    return quote.conversation, quote.turn


class Book:
    """Entries by person and relation. One between two people stands on the shelves of both."""

    def __init__(self, relations: RelationTable) -> None:
        self._relations = relations
        self._shelves: dict[tuple[str, str], Shelf] = {}
        self._turn = 0
        self._touched: dict[Entry, bool] = {}

    def record(self, statements: Iterable[Statement]) -> dict[Entry, bool]:
        """Apply the statements of whole turns. Gives each entry that changed, and whether it still stands."""
        self._touched = {}
        rules = {"retracted": self._retract, "ended": self._end_unnamed, "past": self._recall, "present": self._affirm}
        for _, turn in groupby(statements, turn_of):
            self._turn += 1
            consistent = _consistent(list(turn), self._relations)
            for statement in sorted(consistent, key=lambda each: _ORDER_IN_TURN.index(each.status)):
                rules[statement.status](statement, self._relations[statement.relation])
        return self._touched

    def _affirm(self, statement: Statement, relation: Relation) -> None:
        entry = self._restated(statement, relation) or self._entry(statement, relation)
        if entry.past:
            entry.past, entry.since, entry.until = False, statement.quote.time, None
        self._support(entry, statement)
        for person, side, value in self._readings(statement.subject, relation, statement.object):
            for earlier in self._replaced(person, side, value, statement):
                if cues.is_correction(statement):
                    self._remove(earlier)
                else:
                    self._end(earlier, statement)
            for earlier in self._contradicted(person, side, value):
                self._end(earlier, statement)
        for couple in cues.couples_ended(statement):
            for earlier in self._couple(statement.subject, couple):
                self._end(earlier, statement)

    def _recall(self, statement: Statement, relation: Relation) -> None:
        entry = self._find_loosely(statement, relation) or self._entry(statement, relation)
        self._support(entry, statement)
        self._end(entry, statement)

    def _retract(self, statement: Statement, relation: Relation) -> None:
        if entry := self._find_loosely(statement, relation):
            self._remove(entry)

    def _end_unnamed(self, statement: Statement, relation: Relation) -> None:
        sides = next((sides for sides in _SIDES_OF_ONE_THING if relation.name in sides), (relation.name,))
        held = [self._earlier(statement.subject, side) for side in sides]
        if all(len(entries) <= 1 for entries in held):
            for entries in held:
                for entry in entries:
                    self._end(entry, statement)

    def _replaced(self, person: str, relation: Relation, value: str, statement: Statement) -> list[Entry]:
        if not relation.single or may_be_several(person):
            return []
        new = _key(relation, value)
        earlier = {
            entry: self._shelf(person, relation).current[entry] for entry in self._earlier(person, relation.name)
        }
        if relation is HOME:
            return [entry for entry, old in earlier.items() if rules_out(new, old, cues.tells_of_a_move(statement))]
        return [entry for entry, old in earlier.items() if differs(relation, new, old)]

    def _contradicted(self, person: str, relation: Relation, value: str) -> Iterator[Entry]:
        for name in relation.ends_any:
            yield from self._earlier(person, name)
        for name, wording in product(relation.ends_same, (value, *cues.GENERAL_VALUES.get(relation.name, ()))):
            if (entry := self._find(person, self._relations[name], wording)) and entry.stated_in < self._turn:
                yield entry

    def _couple(self, person: str, relation: str) -> list[Entry]:
        unnamed = self._earlier(person, "relationship")
        return self._earlier(person, relation) + [
            each for each in unnamed if cues.couple_implied(each.object) == relation
        ]

    def _earlier(self, person: str, relation: str) -> list[Entry]:
        """Current entries from before this turn: two values given together do not end each other."""
        shelf = self._shelf(person, self._relations[relation])
        return [entry for entry in shelf.current if entry.stated_in < self._turn]

    def _find(self, person: str, relation: Relation, value: str) -> Entry | None:
        shelf = self._shelves.get((person, relation.name))
        return shelf.find(_key(relation, value)) if shelf else None

    def _restated(self, statement: Statement, relation: Relation) -> Entry | None:
        """The entry that `statement` says again, perhaps more or less strongly: "I love dogs", "Dogs are the best"."""
        if entry := self._find(statement.subject, relation, statement.object):
            return entry
        entry = self._find_alike(statement, relation)
        if entry and _says_more(statement, relation, entry):
            self._remove(entry)
            entry.relation = relation
            if relation.object_kind == "person":  # it may have been said from the other side
                entry.subject, entry.object = statement.subject, statement.object
            self._shelve(entry)
        return entry

    def _find_alike(self, statement: Statement, relation: Relation) -> Entry | None:
        names = self._relations.alike(relation.name)
        alike = (self._find(statement.subject, self._relations[name], statement.object) for name in names)
        return next((each for each in alike if each and not each.past), None)

    def _find_loosely(self, statement: Statement, relation: Relation) -> Entry | None:
        """What is ended is often named in short: "I sold the Civic" after "I drive a Honda Civic"."""
        if entry := self._find(statement.subject, relation, statement.object):
            return entry
        if (entry := self._find_alike(statement, relation)) and not _says_more(statement, relation, entry):
            return entry
        short, current = _key(relation, statement.object), self._shelf(statement.subject, relation).current
        fuller = [entry for entry, key in current.items() if _is_short_for(relation, short, key)]
        return fuller[0] if len(fuller) == 1 else None

    def _entry(self, statement: Statement, relation: Relation) -> Entry:
        return Entry(statement.subject, relation, statement.object, self._turn, since=statement.quote.time)

    def _support(self, entry: Entry, statement: Statement) -> None:
        if entry.relation.object_kind == "name" and len(statement.object.split()) > len(entry.object.split()):
            self._remove(entry)
            entry.object = statement.object
        entry.stated_in, entry.score = self._turn, max(entry.score, statement.score)
        entry.cite(statement)
        self._shelve(entry)

    def _end(self, entry: Entry, statement: Statement) -> None:
        if not entry.past:
            entry.past, entry.until = True, statement.quote.time
            entry.cite(statement)
            self._shelve(entry)

    def _shelve(self, entry: Entry) -> None:
        for person, relation, value in self._readings(entry.subject, entry.relation, entry.object):
            self._shelf(person, relation).put(entry, _key(relation, value))
        self._touched[entry] = True

    def _remove(self, entry: Entry) -> None:
        for person, relation, value in self._readings(entry.subject, entry.relation, entry.object):
            self._shelf(person, relation).remove(entry, _key(relation, value))
        self._touched[entry] = False

    def _shelf(self, person: str, relation: Relation) -> Shelf:
        if (person, relation.name) not in self._shelves:
            self._shelves[person, relation.name] = Shelf(holds_names=relation.object_kind == "name")
        return self._shelves[person, relation.name]

    def _readings(self, subject: str, relation: Relation, value: str) -> Iterator[tuple[str, Relation, str]]:
        yield subject, relation, value
        if relation.inverse:
            yield value, self._relations[relation.inverse], subject


def _consistent(turn: list[Statement], relations: RelationTable) -> Iterator[Statement]:
    """Leave out a person's relation to themselves, and the end of a value that the same turn affirms."""
    for statement in turn:
        is_reflexive = statement.subject == statement.object and relations[statement.relation].object_kind == "person"
        is_affirmed = statement.status != "present" and any(_affirms(each, statement, relations) for each in turn)
        if not (is_reflexive or is_affirmed):
            yield statement


def _affirms(statement: Statement, other: Statement, relations: RelationTable) -> bool:
    """Whether `statement` gives the value of `other` as present: in full or by its first words."""
    if (statement.status, statement.subject, statement.relation) != ("present", other.subject, other.relation):
        return False
    relation = relations[statement.relation]
    new, old = _key(relation, statement.object), _key(relation, other.object)
    return new == (old[: len(new)] if relation.object_kind == "name" else old)


def _says_more(statement: Statement, relation: Relation, entry: Entry) -> bool:
    """The model takes many a liking for a favourite, so that needs the word."""
    is_stronger = not {entry.relation.name, entry.relation.inverse}.isdisjoint(relation.implies)
    return is_stronger and (relation.is_own or cues.names_a_favourite(statement))


def _is_short_for(relation: Relation, short: Key, full: Key) -> bool:
    if relation is HOME:
        return is_part_by_name(full, short)
    return set(short) < set(full) and not full[0].isdigit()


def _key(relation: Relation, value: str) -> Key:
    key = value_key(relation, value)
    return standard_place(key) if relation is HOME else key
