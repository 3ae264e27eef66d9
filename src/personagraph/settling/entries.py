"""The values that one person has held for one relation."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime

from personagraph.facts import Evidence, Fact, Statement
from personagraph.relations import Relation
from personagraph.settling.values import Key, value_key


@dataclass(eq=False)
class Entry:
    """A fact while it is being settled."""

    subject: str
    relation: Relation
    object: str
    stated_in: int  # the last turn that stated it, counted by the ledger
    since: datetime | None
    until: datetime | None = None
    past: bool = False
    score: float = 0.0
    evidence: dict[Evidence, None] = field(default_factory=dict)

    def cite(self, statement: Statement) -> None:
        self.evidence |= dict.fromkeys(statement.evidence)

    def fact(self) -> Fact:
        return Fact(
            id=fact_id(self.subject, self.relation, self.object),
            subject=self.subject,
            relation=self.relation.name,
            object=self.object,
            past=self.past,
            score=self.score,
            since=self.since,
            until=self.until,
            evidence=tuple(self.evidence),
        )


def fact_id(subject: str, relation: Relation, value: str) -> str:
    identity = (subject, relation.name, *value_key(relation, value))
    return hashlib.blake2b("\0".join(identity).encode(), digest_size=6).hexdigest()


class Shelf:
    """Entries by value. A name is also found by its first words, and by a fuller form: Acme and Acme Corp."""

    def __init__(self, holds_names: bool) -> None:
        self._holds_names = holds_names
        self._by_opening: dict[Key, dict[Entry, Key]] = {}
        self.current: dict[Entry, Key] = {}

    def find(self, key: Key) -> Entry | None:
        """The entry for `key`, unless several could be meant."""
        if not (near := self._by_opening.get(self._opening(key))):
            return None
        same = [entry for entry, known in near.items() if known == key]
        alike = same or [entry for entry, known in near.items() if known[: len(key)] == key[: len(known)]]
        return alike[0] if len(alike) == 1 else None

    def put(self, entry: Entry, key: Key) -> None:
        self._by_opening.setdefault(self._opening(key), {})[entry] = key
        if entry.past:
            self.current.pop(entry, None)
        else:
            self.current[entry] = key

    def remove(self, entry: Entry, key: Key) -> None:
        del self._by_opening[self._opening(key)][entry]
        self.current.pop(entry, None)

    def _opening(self, key: Key) -> Key:
        return key[:1] if self._holds_names else key
