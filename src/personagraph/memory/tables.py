"""The store's tables. A change here needs a migration."""

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()

users = Table(
    "personagraph_users",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("key", LargeBinary, nullable=False),
    Column("marks", LargeBinary, nullable=False),
    Column("revision", LargeBinary, nullable=False),  # random, and new whenever the user's statements change
)
threads = Table(
    "personagraph_threads",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("thread", LargeBinary, primary_key=True),  # a hash, so that a forgotten conversation's id can go too
    Column("body", Text, nullable=False),
)
turns = Table(
    "personagraph_turns",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("thread", LargeBinary, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("identity", LargeBinary, nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("time", Text, nullable=False),
    Index("personagraph_turns_by_identity", "identity"),
)
statements = Table(
    "personagraph_statements",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("mark", LargeBinary, nullable=False),
    Column("body", Text, nullable=False),
    Index("personagraph_statements_by_user", "user_id", "id"),
)
relations = Table(  # at most one row, which all users share
    "personagraph_relations",
    metadata,
    Column("revision", LargeBinary, primary_key=True),  # random, and new whenever a definition changes
    Column("body", Text, nullable=False),
)
