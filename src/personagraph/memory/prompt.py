"""Facts as lines for a prompt, in a form that is known again if it comes back in a message."""

import re
from collections.abc import Iterable

from personagraph.conversation import Turn
from personagraph.facts import Fact
from personagraph.relations import Relation, RelationTable

_OWN_LINE = re.compile(r"\[memory\s+\|[^\[\]]*\]")  # with a colon, a transcript would take it for a speaker
_ROUND_BRACKETS = str.maketrans("[]", "()")


def prompt(facts: Iterable[Fact], relations: RelationTable, max_chars: int) -> str:
    """A line for each of `facts` that still fits, in their order."""
    lines, room = [], max_chars + 1
    for fact in facts:
        line = _line(fact, relations[fact.relation])
        if len(line) < room:
            lines.append(line)
            room -= len(line) + 1
    return "\n".join(lines)


def without_own_lines(turn: Turn) -> Turn:
    """Every other character keeps its offset."""
    return turn.model_copy(update={"text": _OWN_LINE.sub(lambda match: " " * len(match[0]), turn.text)})


def _line(fact: Fact, relation: Relation) -> str:
    words = f"{fact.subject} {relation.phrase} {relation.shown(fact.object)}".translate(_ROUND_BRACKETS)
    printable = words if words.isprintable() else "".join(char if char.isprintable() else " " for char in words)
    return f"[memory | {' '.join(printable.split())}]"
