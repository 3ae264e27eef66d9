"""Which words of a conversation the page holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from personagraph.conversation import Turn
from personagraph.credentials import without_credentials, without_replies
from personagraph.facts import Evidence
from personagraph.masking import MASK
from personagraph.outputs.report.redaction import Redaction
from personagraph.results import Facts

Place = tuple[str, int]  # a conversation's id and a turn's number

_MARGIN_CHARS = 300  # of a long turn: around a quote, or from the start of a neighbour
_CUT = " … "


class _Piece(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Excerpt:
    """The pieces of one turn that are held. `length` is the turn's, or 0 where that is not known."""

    speaker: str
    time: datetime | None
    pieces: list[_Piece]
    length: int = 0

    @property
    def text(self) -> str:
        ending = _CUT.rstrip() if self.pieces[-1].end < self.length else ""
        return self._opening + _CUT.join(piece.text for piece in self.pieces) + ending

    def offset(self, quote: Evidence) -> int:
        """Where `quote` starts in `text`."""
        *before, piece = (piece for piece in self.pieces if piece.start <= quote.start)
        return len(self._opening) + sum(len(each.text + _CUT) for each in before) + quote.start - piece.start

    @property
    def _opening(self) -> str:
        return _CUT.lstrip() if self.pieces[0].start else ""


def excerpts(facts: Facts, context: int | None, redaction: Redaction) -> dict[Place, Excerpt]:
    """In order, the quotes of `facts` and the turns within `context` of them, or for None all turns."""
    quotes: dict[Place, set[Evidence]] = defaultdict(set)
    for fact in facts:
        for quote in fact.evidence:
            quotes[quote.conversation, quote.turn].add(quote)
    turns = dict(_open_turns(facts, quotes, context))
    return {
        place: _excerpt(turns.get(place), quotes.get(place, set()), context is None, redaction)
        for place in sorted({*quotes, *turns})
    }


def _open_turns(facts: Facts, quotes: dict[Place, set[Evidence]], context: int | None) -> Iterator[tuple[Place, Turn]]:
    """The turns that may be shown beyond their quotes.

    One that states an excluded fact is not among them, since "my ████ flared up and I was in hospital" tells enough.
    """
    conversation = facts.conversation
    if not (conversation and quotes) or context == 0:
        return
    closed = {quote.turn for statement in facts.excluded for quote in statement.evidence}
    quoted = [number for name, number in quotes if name == conversation.id]
    wanted = _within(len(conversation.turns) if context is None else context, quoted)
    cleaned = without_replies(map(without_credentials, conversation.turns))
    for number, (said, turn) in enumerate(zip(conversation.turns, cleaned, strict=True)):
        place = conversation.id, number
        is_masked = any(quote.text != said.text[quote.start : quote.end] for quote in quotes.get(place, ()))
        if number in wanted and number not in closed and not is_masked:
            yield place, turn


def _within(reach: int, numbers: Iterable[int]) -> set[int]:
    near, covered = set[int](), 0
    for number in sorted(numbers):
        near.update(range(max(number - reach, covered), covered := number + reach + 1))
    return near


def _excerpt(turn: Turn | None, quotes: set[Evidence], whole: bool, redaction: Redaction) -> Excerpt:
    pieces = [_Piece(quote.start, redaction.masked(_safe(quote))) for quote in quotes]
    if turn is None:
        quote = next(iter(quotes))
        return Excerpt(quote.speaker, quote.time, _merged(pieces))
    text = redaction.masked(turn.text)
    spans = [(0, len(text))] if whole else [(quote.start, quote.end) for quote in quotes] or [(0, 0)]
    return Excerpt(turn.speaker, turn.time, _merged([*pieces, *(_around(text, *span) for span in spans)]), len(text))


def _safe(quote: Evidence) -> str:
    return without_credentials(Turn(speaker="quoted", text=quote.text))[0].text


def _around(text: str, start: int, end: int) -> _Piece:
    """`text[start:end]` with a margin, which is cut between words where there is a space."""
    left, right = max(start - _MARGIN_CHARS, 0), end + _MARGIN_CHARS
    if left:
        left = text.find(" ", left, start) + 1 or left
    if right < len(text) and (space := text.rfind(" ", end, right)) > 0:
        right = space
    return _Piece(left, text[left:right])


def _merged(pieces: list[_Piece]) -> list[_Piece]:
    """Join those that overlap or have only a space between them. What one of them masks stays masked."""
    merged: list[_Piece] = []
    for piece in sorted(pieces):
        if not merged or piece.start > merged[-1].end + 1:
            merged.append(piece)
            continue
        start, text = merged.pop()
        at = piece.start - start
        shared = "".join(old if old == MASK else new for old, new in zip(text[at:], piece.text, strict=False))
        merged.append(
            _Piece(start, text[:at].ljust(at) + shared + text[at + len(shared) :] + piece.text[len(shared) :])
        )
    return merged
