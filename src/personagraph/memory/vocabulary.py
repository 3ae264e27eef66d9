"""The definitions of users' own relations. They belong to the store, so that every process reads it alike."""

import secrets
from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, delete, insert, select

from personagraph.extractor import Extractor
from personagraph.memory import tables
from personagraph.memory.profiles import Profiles
from personagraph.memory.topics import Topics
from personagraph.relations import Relation, RelationTable

_DEFINITIONS = TypeAdapter(tuple[Relation, ...])
_IF_CHANGED = select(tables.relations).where(tables.relations.c.revision != bindparam("known"))


class Vocabulary:
    """What follows from one revision of the definitions. A change makes a new one, so a call never sees a mixture."""

    def __init__(self, given: Extractor, revision: bytes = b"", stored: Sequence[Relation] = ()) -> None:
        self._given = given
        self.revision = revision
        self.extractor = given.with_relations(stored) if stored else given
        self.profiles = Profiles(self.extractor.selection)
        self.topics = Topics(self.extractor.relations)

    def current(self, connection: Connection) -> "Vocabulary":
        """Under a user's lock, it covers their statements: a relation is stored before any, and never removed."""
        row = connection.execute(_IF_CHANGED, {"known": self.revision}).first()
        return Vocabulary(self._given, row.revision, _DEFINITIONS.validate_json(row.body)) if row else self


def define(connection: Connection, relations: Sequence[Relation]) -> None:
    """Store `relations`, each in place of any with that name. Raises OptionError where they clash with the others."""
    stored = _DEFINITIONS.validate_json(connection.scalar(select(tables.relations.c.body)) or "[]")
    bare = {relation.without_examples for relation in stored}  # as a taught model gives them, which is no change
    if (updated := RelationTable(stored).updated([each for each in relations if each not in bare]).own) != stored:
        connection.execute(delete(tables.relations))
        row = {"revision": secrets.token_bytes(16), "body": _DEFINITIONS.dump_json(updated).decode()}
        connection.execute(insert(tables.relations), row)
