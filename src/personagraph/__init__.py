"""Facts about people and relations between them, read from conversations, with the words that show each."""

from typing import TYPE_CHECKING, Any

from personagraph.conversation import Conversation, Turn
from personagraph.errors import InputError, ModelError, OptionError, PersonagraphError, StoreError
from personagraph.extractor import Extractor, Stream, extract
from personagraph.facts import Changes, Evidence, Fact, Statement
from personagraph.outputs.report import Report
from personagraph.readers import read
from personagraph.relations import Relation
from personagraph.results import Facts
from personagraph.settling import settle

if TYPE_CHECKING:
    from personagraph.memory import Memory

__all__ = [
    "Changes",
    "Conversation",
    "Evidence",
    "Extractor",
    "Fact",
    "Facts",
    "InputError",
    "Memory",
    "ModelError",
    "OptionError",
    "PersonagraphError",
    "Relation",
    "Report",
    "Statement",
    "StoreError",
    "Stream",
    "Turn",
    "extract",
    "read",
    "settle",
]


def __getattr__(name: str) -> Any:
    if name != "Memory":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from personagraph.memory import Memory  # SQLAlchemy would slow a first fact

    return Memory
