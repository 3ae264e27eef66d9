"""A fact as one flat row, for the outputs that have no nesting."""

from typing import Any

from personagraph.conversation import Conversation
from personagraph.facts import Fact

COLUMNS = ("file", "conversation", *(name for name in Fact.model_fields if name != "evidence"), "turns", "evidence")


def row(conversation: Conversation | None, fact: Fact) -> dict[str, Any]:
    """Without `conversation`, as in a memory, it is the one in which the fact was last spoken of."""
    return {
        "file": conversation and conversation.source,
        "conversation": conversation.id if conversation else next((q.conversation for q in fact.evidence[::-1]), None),
        **fact.model_dump(mode="json", exclude={"evidence"}),
        "turns": " ".join(dict.fromkeys(str(quote.turn) for quote in fact.evidence)),
        "evidence": " | ".join(" ".join(quote.text.split()) for quote in fact.evidence),
    }
