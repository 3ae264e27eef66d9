"""One user's rows. Every query of them is here."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Connection, CursorResult, Executable, Row, Table, bindparam, delete, insert, select, update

from personagraph.conversation import Turn, UtcTime
from personagraph.facts import Statement
from personagraph.memory import tables
from personagraph.memory.marks import Marks
from personagraph.relations import RelationTable

_MOST_IDENTITIES_IN_A_QUERY = 500
_BY_IDENTITY = select(tables.turns).where(tables.turns.c.identity.in_(bindparam("identities", expanding=True)))
# One round trip also tells whether the definitions of relations have changed.
_USER = select(tables.users, select(tables.relations.c.revision).scalar_subquery().label("definitions")).where(
    tables.users.c.user_id == bindparam("user_id")
)


class Said(BaseModel, frozen=True):
    """A turn with its place in the conversation. `time` is the turn's own, or else the clock's."""

    number: int
    turn: Turn
    time: UtcTime


class Thread(BaseModel, frozen=True):
    """What is kept of a conversation besides its statements. A forgotten one has no id."""

    id: str | None
    length: int = 0
    cursor: int = 0  # the turn after the last batch: less than `length` while old messages are being sent again
    context: tuple[Said, ...] = ()


class Trace(NamedTuple):
    """What is kept of every turn. `identity` is the hash of its id, or else its `digest`."""

    number: int
    identity: bytes
    digest: bytes
    time: datetime


class Kept(NamedTuple):
    """A statement, with the mark by which it would be known again if it were forgotten."""

    mark: bytes
    statement: Statement


def user_row(connection: Connection, user_id: str) -> Row[Any] | None:
    return connection.execute(_USER, {"user_id": user_id}).first()


class Account:
    """Lives for one transaction, which must end with `save` if it writes."""

    def __init__(self, connection: Connection, user_id: str, row: Row[Any] | None, relations: RelationTable) -> None:
        self.user_id = user_id
        self.relations = relations
        self._connection = connection
        self.exists = row is not None
        self.marks = Marks(row.key, row.marks) if row else Marks()
        self.revision = self.first_revision = bytes(row.revision if row else b"")
        self.added: list[Statement] = []
        self.unrevised: list[Statement] | None = None  # the statements as they were, if any has been changed
        self._first_mark_count = len(self.marks)

    @property
    def has_new_marks(self) -> bool:
        return len(self.marks) > self._first_mark_count

    def save(self) -> None:
        if not self.exists or self.has_new_marks or self.revision != self.first_revision:
            self._put(tables.users, {}, key=self.marks.key, marks=bytes(self.marks), revision=self.revision)

    def erase(self) -> None:
        for table in tables.metadata.sorted_tables:
            if "user_id" in table.c:
                self._run(delete, table, {})

    def thread(self, conversation_id: str) -> Thread:
        rows = self._rows(tables.threads, thread=self._thread_key(conversation_id))
        thread = Thread.model_validate_json(rows[0].body) if rows else Thread(id=None)
        return thread.model_copy(update={"id": conversation_id})

    def threads(self) -> list[Thread]:
        return [Thread.model_validate_json(row.body) for row in self._rows(tables.threads)]

    def put_thread(self, conversation_id: str, thread: Thread) -> None:
        self._put(tables.threads, {"thread": self._thread_key(conversation_id)}, body=thread.model_dump_json())

    def revise_threads(self, revised: Callable[[Thread], Thread]) -> None:
        for thread in self.threads():
            if thread.id and (new := revised(thread)) != thread:
                self.put_thread(thread.id, new)

    def traces(self, conversation_id: str, identities: set[bytes]) -> list[Trace]:
        """In order, at least the turns of a conversation that have one of `identities`."""
        if len(identities) <= _MOST_IDENTITIES_IN_A_QUERY:  # each is a hash of its user and conversation too
            rows = self._connection.execute(_BY_IDENTITY, {"identities": list(identities)}).all()
        else:
            rows = self._rows(tables.turns, thread=self._thread_key(conversation_id))
        return sorted(Trace(row.number, row.identity, row.digest, datetime.fromisoformat(row.time)) for row in rows)

    def put_traces(self, thread: Thread, conversation_id: str, traces: list[Trace]) -> None:
        """Add the turns that follow `thread`, and replace those that are in it."""
        key = self._thread_key(conversation_id)
        for trace in traces:
            if trace.number < thread.length:
                place = {"thread": key, "number": trace.number}
                self._put(tables.turns, place, digest=trace.digest, time=trace.time.isoformat())
        new = (trace for trace in traces if trace.number >= thread.length)
        self._insert(tables.turns, (each._asdict() | {"thread": key, "time": each.time.isoformat()} for each in new))

    def statements(self) -> list[Statement]:
        return [kept.statement for kept in self._kept().values()]

    def add_statements(self, new: list[Kept]) -> None:
        if new:
            self._insert(tables.statements, ({"mark": mark, "body": each.model_dump_json()} for mark, each in new))
            self.added += [kept.statement for kept in new]
            self.revision = secrets.token_bytes(16)

    def revise_statements(self, revised: Callable[[Kept], Statement | None]) -> None:
        """Replace each statement by what `revised` makes of it, or delete it for None."""
        stored = self._kept()
        changed = {row: new for row, kept in stored.items() if (new := revised(kept)) != kept.statement}
        this_row = tables.statements.c.id == bindparam("row")
        if gone := [{"row": row} for row, new in changed.items() if new is None]:
            self._connection.execute(delete(tables.statements).where(this_row), gone)
        if edited := [{"row": row, "body": new.model_dump_json()} for row, new in changed.items() if new]:
            self._connection.execute(update(tables.statements).where(this_row), edited)
        if changed:
            self.unrevised = [kept.statement for kept in stored.values()]
            self.revision = secrets.token_bytes(16)

    def _kept(self) -> dict[int, Kept]:
        rows = sorted(self._rows(tables.statements), key=lambda row: row.id)
        return {row.id: Kept(row.mark, Statement.model_validate_json(row.body)) for row in rows}

    def _thread_key(self, conversation_id: str) -> bytes:
        return self.marks.digest("conversation", conversation_id)

    def _rows(self, table: Table, **place: Any) -> Sequence[Row[Any]]:
        return self._run(select, table, place).all()

    def _put(self, table: Table, place: dict[str, Any], **values: Any) -> None:
        if not self._run(update, table, place, values).rowcount:
            self._insert(table, [place | values])

    def _insert(self, table: Table, rows: Iterable[dict[str, Any]]) -> None:
        if owned := [row | {"user_id": self.user_id} for row in rows]:
            self._connection.execute(_query(insert, table), owned)

    def _run(
        self, verb: Callable[..., Any], table: Table, place: dict[str, Any], values: dict[str, Any] | None = None
    ) -> CursorResult[Any]:
        place = {"user_id": self.user_id} | place
        parameters = {f"its_{column}": value for column, value in place.items()} | (values or {})
        return self._connection.execute(_query(verb, table, *place), parameters)


@cache
def _query(verb: Callable[..., Any], table: Table, *columns: str) -> Executable:
    """Built once, since SQLAlchemy takes longer to build a query than SQLite to run it."""
    query: Executable = (
        verb(table).filter_by(**{name: bindparam(f"its_{name}") for name in columns}) if columns else verb(table)
    )
    return query
