"""A table for people to read: facts in plain words, grouped by person."""

import re
from collections import defaultdict
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from personagraph.facts import Fact
from personagraph.outputs import Results
from personagraph.relations import Relation, RelationTable

_WIDTH_OFF_A_TERMINAL = 120
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def console_for(file: TextIO) -> Console:
    return Console(file=file, width=None if file.isatty() else _WIDTH_OFF_A_TERMINAL, highlight=False)


def plain_table(*headers: str) -> Table:
    """Cells wrap and are never cut short."""
    columns = (Column(header, overflow="fold") for header in headers)
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def write(results: Results, relations: RelationTable, file: TextIO) -> None:
    console = console_for(file)
    for number, (conversation, facts) in enumerate(results):
        if number:
            console.line()
        console.print(_text(conversation.id, "bold underline"))
        console.print(_table(facts, relations) if facts else "No facts found.")


def _table(facts: list[Fact], relations: RelationTable) -> Table:
    people: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:
        people[fact.subject].append(fact)
    table = plain_table("Person", "Fact", "Score", "Evidence")
    for person, own_facts in people.items():
        for row, fact in enumerate(sorted(own_facts, key=lambda fact: fact.past)):
            words = _in_words(fact, relations[fact.relation])
            table.add_row(_text("" if row else person, "bold"), words, f"{fact.score:.2f}", _quotes(fact))
    return table


def _in_words(fact: Fact, relation: Relation) -> Text:
    value, marks = relation.shown(fact.object), " (past)" * fact.past + " (inferred)" * fact.inferred
    return Text.assemble(f"{relation.phrase} ", _text(value, "bold cyan"), (marks, "yellow"))


def _quotes(fact: Fact) -> Text:
    """The last two quotes, which for a short answer are the question and the answer."""
    shown, earlier = fact.evidence[-2:], len(fact.evidence) - 2
    return _text(" ".join(f"“{quote.text}”" for quote in shown) + (f" +{earlier} more" if earlier > 0 else ""), "dim")


def _text(words: str, style: str) -> Text:
    """People's words, with no markup read in them and nothing that could steer a terminal."""
    return Text(_CONTROLS.sub(" ", words), style)
