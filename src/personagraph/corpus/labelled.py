"""Labelled conversations, and their split into training and dev data."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from personagraph.conversation import Turn
from personagraph.extraction.context import Exchange, exchanges
from personagraph.facts import Status
from personagraph.relations import RELATIONS, Relation

_DEV_SHARE = 10


class Label(NamedTuple):
    """A statement as the corpus writes it: subject and object are a speaker's label or words of the text."""

    subject: str
    relation: str
    object: str
    status: Status = "present"

    def __str__(self) -> str:
        return " | ".join(self[:3] if self.status == "present" else self)


class Example(NamedTuple):
    """A person's turn in its context, with its labels."""

    origin: str
    exchange: Exchange
    labels: list[Label]
    human_written: bool
    own: tuple[Relation, ...]  # users' relations in play
    built_in: bool  # whether it is labelled for the built-in relations


class Verdict(NamedTuple):
    """How a model did on an example."""

    example: Example
    right: list[Label]
    wrong: list[Label]
    missed: list[Label]


@dataclass
class LabelledConversation:
    origin: str  # file and line
    human_written: bool = False
    turns: list[Turn] = field(default_factory=list)
    labels: list[list[Label]] = field(default_factory=list)  # for each turn
    own: tuple[Relation, ...] = ()
    in_family: bool = False  # it shares `own` with its neighbours, and is labelled for those relations alone

    @property
    def is_dev(self) -> bool:
        """Decided by text alone, so that it keeps its side as labels are mended and files grow.

        A family goes whole, so that dev data has relations that training never saw.
        """
        return is_dev_text([each.name for each in self.own] if self.in_family else [turn.text for turn in self.turns])


def is_dev_text(texts: Iterable[str]) -> bool:
    return zlib.crc32("\n".join(texts).encode()) % _DEV_SHARE == 0


def examples(conversations: Iterable[LabelledConversation]) -> Iterator[Example]:
    for each in conversations:
        for exchange, labels in zip(exchanges(each.turns), each.labels, strict=True):
            if exchange[-1].turn.role == "person":
                yield Example(each.origin, exchange, labels, each.human_written, each.own, not each.in_family)


def for_built_in(turns: Iterable[Example]) -> list[Example]:
    """The turns that test the built-in relations. A fact of a user's is labelled in place of any built-in reading."""
    return [
        each._replace(own=())
        for each in turns
        if each.built_in and all(label.relation in RELATIONS for label in each.labels)
    ]


def for_own(turns: Iterable[Example]) -> list[Example]:
    """The turns that test users' relations, with the labels of those alone."""
    return [
        each._replace(labels=[label for label in each.labels if label.relation not in RELATIONS])
        for each in turns
        if each.own
    ]
