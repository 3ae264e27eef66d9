"""The definitions of users' own relations."""

from alembic import op
from sqlalchemy import Column, LargeBinary, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "personagraph_relations",
        Column("revision", LargeBinary, primary_key=True),
        Column("body", Text, nullable=False),
    )
