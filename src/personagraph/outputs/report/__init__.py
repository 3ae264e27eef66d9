"""The report: one HTML page of people, their relations and the evidence."""

from collections.abc import Iterable
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from personagraph.conversation import Conversation
from personagraph.errors import InputError, OptionError
from personagraph.facts import Fact
from personagraph.outputs import Results
from personagraph.results import Facts

DEFAULT_TITLE = "People"
DEFAULT_CONTEXT = 2


class Report:
    """A page that needs nothing but a browser. `html` is its text, and `holdings` says how much of the chat is in it.

    Args:
        results: What `extract`, `extract_many` or `Memory.facts` gives.
        title: The page's heading.
        context: How many turns to hold on each side of a quote. With 0 it holds the quotes alone.
        whole_chat: Hold every turn, in full.
    """

    def __init__(
        self,
        results: Results | Iterable[Fact],
        *,
        title: str = DEFAULT_TITLE,
        context: int = DEFAULT_CONTEXT,
        whole_chat: bool = False,
    ) -> None:
        from personagraph.outputs.report.content import content_of, holdings_of
        from personagraph.outputs.report.document import document

        if not isinstance(context, int) or context < 0:
            raise OptionError(f"context must be a whole number of turns, 0 or more, not {context!r}")
        sections = _sections(results)
        content = content_of(sections, None if whole_chat else context)
        self.holdings = holdings_of(content, [facts for _, facts in sections])
        self.html = document(title, self.holdings, content)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).expanduser().write_bytes(self.html.encode(errors="replace"))

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 640px; border: 0"
        return f'<iframe title="Report" sandbox="allow-scripts" style="{style}" srcdoc="{escape(self.html)}"></iframe>'


def _sections(results: object) -> list[tuple[str, Facts]]:
    """Each set of facts with its title. People belong to one set."""
    if isinstance(results, Facts):
        return [(results.conversation.id if results.conversation else "Facts", results)]
    items: list[Any] = list(results) if isinstance(results, Iterable) else [results]
    if all(isinstance(item, Fact) for item in items):
        return [("Facts", Facts(items))]
    return list(map(_section, items))


def _section(result: object) -> tuple[str, Facts]:
    match result:
        case Conversation() as conversation, Facts() as facts:
            return conversation.id, facts
        case Conversation() as conversation, list() as facts if all(isinstance(fact, Fact) for fact in facts):
            return conversation.id, Facts(facts)
    raise InputError("Report takes what extract, extract_many or Memory.facts gives. For files, see read(path).")
