"""The facts that `extract` and `report` give."""

from collections.abc import Callable, Iterable, Iterator

from personagraph.conversation import Conversation
from personagraph.extractor import Extractor
from personagraph.profile import involving
from personagraph.results import Facts


def results_about(
    extractor: Extractor,
    about: str | None,
    conversations: Iterable[Conversation],
    on_turn: Callable[[Conversation], None] | None = None,
) -> Iterator[tuple[Conversation, Facts]]:
    """Each conversation with the facts that involve `about`, or with all if that is not given."""
    for conversation, facts in extractor.extract_many(conversations, on_turn):
        yield conversation, involving(facts, about) if about else facts
