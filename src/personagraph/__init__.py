"""Facts about people and relations between them, read from conversations, with the words that show each."""

from importlib import import_module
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
    from personagraph.teaching import teach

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
    "teach",
]

_SLOW_TO_IMPORT = {"Memory": "memory", "teach": "teaching"}


def __getattr__(name: str) -> Any:
    if name not in _SLOW_TO_IMPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_SLOW_TO_IMPORT[name]}"), name)
