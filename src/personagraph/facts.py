"""Statements, which are said once, and facts, which are what the statements add up to."""

from typing import Literal

from pydantic import BaseModel

from personagraph.conversation import Turn, UtcTime

Status = Literal["present", "past", "ended", "retracted"]


class Evidence(BaseModel, frozen=True):
    """A quote: `text` is `turns[turn].text[start:end]`, unless part of it is masked."""

    conversation: str
    turn: int
    speaker: str
    start: int
    end: int
    text: str
    time: UtcTime | None = None

    @classmethod
    def of(cls, conversation_id: str, number: int, turn: Turn, start: int, end: int) -> "Evidence":
        text, speaker = turn.text[start:end], turn.speaker
        return cls(
            conversation=conversation_id, turn=number, speaker=speaker, start=start, end=end, text=text, time=turn.time
        )


class Statement(BaseModel, frozen=True):
    """One thing said once. Its last evidence states it; any before that is the question that it answers.

    A `past` value was true once, and a `retracted` one never was. An `ended` statement ends a value without naming it
    ("I quit my job"), and its object is only the words that stand for that value.
    """

    subject: str
    relation: str
    object: str
    status: Status = "present"
    score: float = 1.0
    evidence: tuple[Evidence, ...]

    @property
    def quote(self) -> Evidence:
        return self.evidence[-1]


class Fact(BaseModel, frozen=True):
    """Something known about a person. `since` and `until` are when it was said to hold, and to hold no longer."""

    id: str
    subject: str
    relation: str
    object: str
    past: bool
    score: float
    inferred: bool = False
    since: UtcTime | None
    until: UtcTime | None
    evidence: tuple[Evidence, ...]


class Changes(BaseModel, frozen=True):
    """What new turns did: facts that are new or hold again, that became past, and that are gone."""

    added: tuple[Fact, ...] = ()
    ended: tuple[Fact, ...] = ()
    removed: tuple[Fact, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.added or self.ended or self.removed)
