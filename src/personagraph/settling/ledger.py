"""Statements in, facts and changes out."""

from collections.abc import Iterable

from personagraph.errors import InputError
from personagraph.facts import Changes, Fact, Statement
from personagraph.relations import RELATIONS, RelationTable
from personagraph.settling.cast import Cast
from personagraph.settling.entries import Entry
from personagraph.settling.rules import Book, turn_of


def settle(statements: Iterable[Statement], relations: RelationTable = RELATIONS) -> list[Fact]:
    """The facts that `statements` add up to, taken in order of time, conversation and turn.

    Where some statement has no time, conversations are taken in the order given. Statements of the user's own
    relations need the table that holds them, `Extractor.relations`.
    """
    statements, ledger = list(statements), Ledger(relations)
    if unknown := sorted({each.relation for each in statements}.difference(relations)):
        raise InputError(f"{unknown[0]!r} is not a known relation. Give `settle` the extractor's `relations`.")
    ledger.add(_in_order(statements))
    return ledger.facts


def _in_order(statements: list[Statement]) -> list[Statement]:
    if all(each.quote.time for each in statements):
        return sorted(statements, key=lambda each: (each.quote.time, *turn_of(each)))
    conversations = {
        name: rank for rank, name in enumerate(dict.fromkeys(each.quote.conversation for each in statements))
    }
    return sorted(statements, key=lambda each: (conversations[each.quote.conversation], each.quote.turn))


class Ledger:
    """`settle`, a turn at a time. It starts over only when a turn comes out of order or changes who someone is."""

    def __init__(self, relations: RelationTable = RELATIONS) -> None:
        self._relations = relations
        self._statements: list[Statement] = []
        self._cast = Cast(relations)
        self._book = Book(relations)
        self._facts: dict[Entry, Fact] = {}

    @property
    def facts(self) -> list[Fact]:
        return list(self._facts.values())

    def add(self, statements: list[Statement]) -> Changes:
        """Take in the statements of one or more whole turns."""
        joint = self._statements[-1:] + statements
        times = [each.quote.time for each in joint]
        self._statements += statements
        before: list[Fact] = []
        follows_on = _in_order(joint) == joint and (all(times) or not any(times))
        if not follows_on or self._cast.learn(statements):
            statements, before = _in_order(self._statements), self.facts
            self._statements, self._facts = statements, {}
            self._cast, self._book = Cast(self._relations), Book(self._relations)
            self._cast.learn(statements)
        touched = self._book.record(map(self._recast, statements))
        before += [self._facts[entry] for entry in touched if entry in self._facts]
        for entry, stands in touched.items():
            if stands:
                self._facts[entry] = entry.fact()
            else:
                self._facts.pop(entry, None)
        return changes_between(before, [self._facts[entry] for entry, stands in touched.items() if stands])

    def _recast(self, statement: Statement) -> Statement:
        subject, value = self._cast[statement.subject], statement.object
        if self._relations[statement.relation].object_kind == "person":
            value = self._cast[value]
        is_renamed = subject != statement.subject or value != statement.object
        return statement.model_copy(update={"subject": subject, "object": value}) if is_renamed else statement


def changes_between(before: list[Fact], after: list[Fact]) -> Changes:
    was, now = {fact.id: fact for fact in before}, {fact.id for fact in after}
    return Changes(
        added=tuple(fact for fact in after if fact.id not in was or (was[fact.id].past and not fact.past)),
        ended=tuple(fact for fact in after if fact.id in was and fact.past and not was[fact.id].past),
        removed=tuple(fact for fact in before if fact.id not in now),
    )
