"""Opening a database and taking turns at it. All that differs between SQLite and PostgreSQL is here."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, SQLAlchemyError
from sqlalchemy.pool import QueuePool

from personagraph.errors import OptionError, StoreError, needs_extra
from personagraph.memory.migrations import REVISIONS, VERSION_TABLE, upgrade

_PATIENCE_SECONDS = 120
_RETRY_SECONDS = 0.02
_POSTGRESQL_DEFAULTS = {"client_encoding": "utf8", "connect_timeout": "10", "tcp_user_timeout": "30000"}
_LOCK_USER = text("SELECT pg_advisory_xact_lock(hashtextextended(:user_id, 0))")
NO_USER = ""  # whose lock covers what all users share


class Database:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        url = _url(location)
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._name = url.database if self._is_sqlite else "PostgreSQL"
        with self._explained():
            self._engine = _sqlite(url) if self._is_sqlite else _postgresql(url)
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def transaction(self, user_id: str, *, writes: bool = False) -> Iterator[Connection]:
        """All or nothing, and no other transaction changes the user's rows meanwhile."""
        with self._explained(), self._engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            else:
                connection.execute(_LOCK_USER, {"user_id": user_id})
            yield connection

    def scrub(self) -> None:
        """Leave no deleted bytes in SQLite's files. secure_delete alone misses the copies that moved rows leave."""
        if self._is_sqlite:
            self._when_free("VACUUM")
            self._when_free("PRAGMA wal_checkpoint(TRUNCATE)")

    def is_current(self) -> bool:
        """Whether it has every migration. Raises StoreError where migrating would not help."""
        with self.transaction(NO_USER) as connection:
            return self._revision(connection) == REVISIONS[-1]

    def close(self) -> None:
        self._engine.dispose()

    def _prepare(self) -> None:
        is_current = self.is_current()
        if self._is_sqlite:
            self._when_free("PRAGMA journal_mode = WAL")
        if not is_current:
            with self.transaction(NO_USER, writes=True) as connection:
                upgrade(connection)

    def _revision(self, connection: Connection) -> str | None:
        tables = inspect(connection).get_table_names()
        if VERSION_TABLE not in tables:
            # A PostgreSQL database is often shared with the application. A file with other tables is a mistake.
            if tables and self._is_sqlite:
                raise StoreError(f"{self._name} is another program's database. Choose a new file.")
            return None
        revision: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
        if revision not in REVISIONS:
            raise StoreError(f"{self._name} was written by a newer release of personagraph. Upgrade to open it.")
        return revision

    def _when_free(self, command: str) -> None:
        """A change of journal and a checkpoint do not wait for other processes as SQLite's other commands do."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with self._explained(), self._engine.connect() as connection:
            while _is_busy(connection.connection.driver_connection, command):  # type: ignore[arg-type]
                if time.monotonic() > deadline:
                    raise StoreError(f"{self._name} is held by another program. Close it, and try again.")
                time.sleep(_RETRY_SECONDS)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The causes are left out, since they may quote what was being stored."""
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StoreError(f"cannot use {self._name}: {cause}") from None
        except ValidationError:
            raise StoreError(f"{self._name} holds a damaged record. Restore it from a backup.") from None


def _url(location: str | os.PathLike[str]) -> URL:
    if not (isinstance(location, str) and "://" in location):
        return URL.create("sqlite", database=os.fspath(location) or ".")
    with suppress(ArgumentError, ValueError):
        url = make_url(location)
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_DEFAULTS, **url.query})
        if url.drivername in ("sqlite", "sqlite+pysqlite"):
            return url
    raise OptionError("the database must be a path, sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME")


def file_of(location: str | os.PathLike[str]) -> Path | None:
    """The file of a SQLite store, where it has a plain one."""
    return _file(_url(location))


def _file(url: URL) -> Path | None:
    is_plain = url.database not in (None, "", ":memory:") and "uri" not in url.query
    return Path(str(url.database)).expanduser().resolve() if is_plain and url.get_backend_name() == "sqlite" else None


def _sqlite(url: URL) -> Engine:
    if file := _file(url):
        with suppress(FileExistsError):
            file.touch(mode=0o600, exist_ok=False)  # SQLite gives its journal the same mode
        url = url.set(database=str(file))
    # With one connection, threads queue here and do not sleep in SQLite's busy handler.
    engine = create_engine(
        url,
        poolclass=QueuePool,
        pool_size=1,
        max_overflow=0,
        pool_timeout=_PATIENCE_SECONDS,
        hide_parameters=True,
        connect_args={"timeout": _PATIENCE_SECONDS, "isolation_level": None, "check_same_thread": False},
    )
    settings = "PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL"
    event.listen(engine, "connect", lambda connection, _: connection.executescript(settings))
    return engine


def _postgresql(url: URL) -> Engine:
    with needs_extra("postgres"):
        return create_engine(
            url,
            isolation_level="READ COMMITTED",  # a snapshot from before the user's lock would miss the last write
            pool_pre_ping=True,
            pool_timeout=_PATIENCE_SECONDS,
            hide_parameters=True,
        )


def _is_busy(connection: sqlite3.Connection, command: str) -> bool:
    try:
        return any(row[0] == 1 for row in connection.execute(command).fetchall())  # a checkpoint's way to say so
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        return True
