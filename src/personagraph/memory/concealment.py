"""Keeping excluded and forgotten facts out of the text that is stored."""

from collections.abc import Iterable

from personagraph.facts import Statement
from personagraph.masking import HiddenPhrases, masked
from personagraph.memory.account import Said, Thread
from personagraph.memory.marks import Marks


class Concealment:
    """Masks the objects of `hidden`, and marks them so that they are masked in all later text too."""

    def __init__(self, marks: Marks, hidden: list[Statement], names: Iterable[str] = ()) -> None:
        self._marks = marks
        self._at_source = HiddenPhrases(hidden)
        for phrase in {*names, *(statement.object for statement in hidden)}:
            marks.hide(phrase)

    def statement(self, statement: Statement) -> Statement:
        """Away from the turn that gave a hidden fact, a statement may still show its own subject and object."""
        own = {
            mark for field in (statement.subject, statement.object) for mark in self._marks.hidden_in(field).values()
        }
        evidence = tuple(
            self._at_source.masked(
                quote, also=(phrase for phrase, mark in self._marks.hidden_in(quote.text).items() if mark not in own)
            )
            for quote in statement.evidence
        )
        return statement.model_copy(update={"evidence": evidence})

    def thread(self, thread: Thread) -> Thread:
        context = (
            reworded(said, masked(said.turn.text, self._marks.hidden_in(said.turn.text))) for said in thread.context
        )
        return thread.model_copy(update={"context": tuple(context)})


def reworded(said: Said, text: str) -> Said:
    return said.model_copy(update={"turn": said.turn.model_copy(update={"text": text})})
