"""What the HTTP server is sent. Each field is the argument of the same name in the library."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from personagraph.facts import Status
from personagraph.relations import RelationTable


def relation_field(relations: RelationTable) -> Any:
    """For the schema only. The store decides what it takes, since another process may add a relation to it."""
    own = "".join(f"\n- {relation.name}: {relation.description}" for relation in relations.own)
    description = f"Besides the built-in relations:{own}" if own else None
    return Field(description=description, examples=["diet"], json_schema_extra={"enum": list(relations)})


class Body(BaseModel, extra="forbid"):
    """A misspelt field is an error: ignored, it would turn forgetting one fact into forgetting the user."""


class Extract(Body):
    messages: str | list[Any] | dict[str, Any] = Field(
        description="A list of messages, a conversation with `turns`, or a transcript.",
        examples=[[{"role": "user", "content": "I live in Denver."}]],
    )


class User(Body):
    user_id: str = Field(examples=["u42"])


class Add(User, Extract):
    conversation_id: str | None = None
    time: datetime | None = Field(None, description="When the messages without a time were said.")
    me: str | None = Field(None, description="The user's name in the chat.")


class Facts(User):
    person: str | None = None
    relation: str | None = Field(None, description="A relation or a group.")
    history: bool = Field(False, description="Give past facts too.")
    at: datetime | None = Field(None, description="Leave out what was said after this time.")


class Context(User):
    query: str | None = None
    max_chars: int = 1000


class Remember(User):
    subject: str = Field(examples=["user"])
    relation: str
    object: str = Field(examples=["vegan"])
    status: Status = "present"
    time: datetime | None = None


class Forget(User):
    """At most one of the three. Leave all out to forget the whole user: null is an error."""

    person: str = Field(default_factory=str)
    conversation_id: str = Field(default_factory=str)
    fact_id: str = Field(default_factory=str)
