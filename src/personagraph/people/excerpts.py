"""A conversation of any length, as overlapping excerpts of a bounded size."""

from collections.abc import Iterable, Iterator
from textwrap import wrap
from typing import NamedTuple

from personagraph.conversation import Turn
from personagraph.extraction.sentences import Span, readable, sentence_spans

_EXCERPT_CHARS = 1500  # about 400 tokens
_OVERLAP_CHARS = 200
_PIECE_CHARS = 600
_LABEL_CHARS = 8  # what a speaker's label takes of an excerpt


class Piece(NamedTuple):
    """A turn, or part of a long one."""

    number: int
    turn: Turn
    start: int
    text: str  # readable

    @property
    def size(self) -> int:
        return len(self.text) + _LABEL_CHARS


class Excerpt(NamedTuple):
    number: int
    pieces: tuple[Piece, ...]


class Cutter:
    """Cuts a turn at a time, so that a stream and a whole conversation get the same excerpts."""

    def __init__(self) -> None:
        self._open = Excerpt(0, ())

    def add(self, number: int, turn: Turn) -> list[Excerpt]:
        """The excerpts that `turn` begins or lengthens. An assistant's words show nothing about people."""
        touched = {}
        for piece in _pieces(number, turn) if turn.role == "person" else ():
            count, pieces = self._open
            if sum(each.size for each in pieces) + piece.size > _EXCERPT_CHARS:
                count, pieces = count + 1, _last(pieces)
            touched[count] = self._open = Excerpt(count, (*pieces, piece))
        return list(touched.values())


def excerpts(turns: Iterable[Turn]) -> list[Excerpt]:
    cutter = Cutter()
    return list({each.number: each for numbered in enumerate(turns) for each in cutter.add(*numbered)}.values())


def _last(pieces: tuple[Piece, ...]) -> tuple[Piece, ...]:
    while sum(each.size for each in pieces) > _OVERLAP_CHARS:
        pieces = pieces[1:]
    return pieces


def _pieces(number: int, turn: Turn) -> Iterator[Piece]:
    text, spans = readable(turn.text), list[Span]()
    for start, end in _short_spans(text):
        if spans and end - spans[-1][0] <= _PIECE_CHARS:
            start, _ = spans.pop()
        spans.append((start, end))
    return (Piece(number, turn, start, text[start:end]) for start, end in spans)


def _short_spans(text: str) -> Iterator[Span]:
    """Sentences, and the parts of those that are too long, since some text has no full stops at all."""
    for start, end in sentence_spans(text, 0, len(text)):
        for part in wrap(text[start:end], _PIECE_CHARS, expand_tabs=False, replace_whitespace=False):
            start = text.index(part, start) + len(part)
            yield start - len(part), start
