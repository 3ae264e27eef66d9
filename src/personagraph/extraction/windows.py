"""Text to model input. Training and extraction share this code.

A window is a piece of a turn after the ends of the two passages before it. Each passage opens with a marker that
stands for its speaker, so the model sees roles, never labels.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from personagraph.conversation import Turn
from personagraph.extraction.context import CONTEXT_TURNS, Exchange, NumberedTurn
from personagraph.extraction.sentences import readable, sentence_spans
from personagraph.relations import words_of

MAX_PIECE_TOKENS = 128
# Context is most of the cost of a turn, and short turns need it most: it fills a window up to a usual length.
_USUAL_WINDOW_TOKENS = 56
_LEAST_CONTEXT_TOKENS = 26
_MOST_TOKENS_PER_CONTEXT = 32
_CONTEXT_CHARS = 10 * _MOST_TOKENS_PER_CONTEXT


class Voice(IntEnum):
    """Who speaks a passage, as seen from the turn being read."""

    SELF = 0
    OTHER = 1
    THIRD = 2
    ASSISTANT = 3


class Shape(IntEnum):
    """What an uncased tokenizer cannot show of a word."""

    PLAIN = 0
    CAPITALISED = 1
    MARKER = 2
    ADDRESSEE = 3


MARK_COUNT = len(Shape) + (CONTEXT_TURNS + 1) * len(Voice)


class Word(NamedTuple):
    start: int
    end: int
    tokens: list[int]


@dataclass(frozen=True, slots=True)
class Passage:
    """Consecutive words of one turn."""

    number: int
    turn: Turn
    words: list[Word]

    def __len__(self) -> int:
        return sum(len(word.tokens) for word in self.words)

    def head(self, tokens: int) -> "Passage":
        return replace(self, words=self.words[: _fitting(self.words, tokens)])

    def tail(self, tokens: int) -> "Passage":
        return replace(self, words=self.words[len(self.words) - _fitting(self.words[::-1], tokens) :])


class Slot(NamedTuple):
    """A position that the model tags: a word of a passage, or its speaker's marker."""

    passage: Passage
    word: Word | None


@dataclass(frozen=True, slots=True)
class Window:
    passages: tuple[Passage, ...]  # the one being read is last
    slots: list[Slot]
    tokens: NDArray[np.int64]
    marks: NDArray[np.int64]  # for each token, its shape, and its passage's distance and voice
    first_tokens: NDArray[np.int64]  # for each slot

    def text(self, slots: range) -> str:
        """The words at `slots`, as typed. A marker reads as its speaker's label."""
        (passage, opening), (_, closing) = self.slots[slots[0]], self.slots[slots[-1]]
        return passage.turn.text[opening.start : closing.end] if opening and closing else passage.turn.speaker


class WindowMaker:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a typed "[SEP]" is text
        self._tokenizer = tokenizer
        self._opening_token, self._marker_token = tokenizer.encode("").ids

    def windows(self, exchange: Exchange) -> Iterator[Window]:
        """The windows that between them cover the last turn of `exchange`. An assistant's turn has none."""
        *earlier, current = exchange
        if current.turn.role != "person":
            return
        context = [self._passage(turn, last_chars=_CONTEXT_CHARS) for turn in earlier]
        pieces = list(_pieces(self._passage(current)))
        for index, piece in enumerate(pieces):
            if index:
                # A turn's opening words say whether the rest is the speaker's own: "Proofread this letter".
                context = [pieces[0].head(_LEAST_CONTEXT_TOKENS), pieces[index - 1].tail(_MOST_TOKENS_PER_CONTEXT)]
                yield self._window((*context, piece))
            else:
                yield self._window((*_shortened(context, len(piece)), piece))

    def description(self, name: str, description: str) -> Window:
        """A relation's name and description, to be read as a turn is. No turn being read has the voice of another."""
        turn = Turn(speaker=name, text=f"{' '.join(words_of(name))}: {description}")
        return self._window((self._passage(NumberedTurn(0, turn)),), [Voice.OTHER])

    def _passage(self, numbered: NumberedTurn, last_chars: int | None = None) -> Passage:
        text = readable(numbered.turn.text)
        skipped = max(len(text) - last_chars, 0) if last_chars else 0
        encoding = self._tokenizer.encode(text[skipped:], add_special_tokens=False)
        words: list[Word] = []
        previous_id = None
        for token, word_id, (start, end) in zip(encoding.ids, encoding.word_ids, encoding.offsets, strict=True):
            if word_id == previous_id and len(words[-1].tokens) < _MOST_TOKENS_PER_CONTEXT:
                words[-1] = Word(words[-1].start, skipped + end, [*words[-1].tokens, token])
            else:
                words.append(Word(skipped + start, skipped + end, [token]))
            previous_id = word_id
        return Passage(numbered.number, numbered.turn, words)

    def _window(self, passages: tuple[Passage, ...], voices: list[Voice] | None = None) -> Window:
        voices = voices or _voices(passages)
        # Among three people, a question that names one of them is for that one. Between two, labels play no part.
        addressee = passages[-1].turn.speaker.casefold().split()[:1] if Voice.THIRD in voices else []
        slots, first_tokens = [], []
        tokens, marks = [self._opening_token], [(Shape.PLAIN, len(Shape))]
        for index, (passage, voice) in enumerate(zip(passages, voices, strict=True), 1):
            place = len(Shape) + (len(passages) - index) * len(Voice) + voice
            for word in (None, *passage.words):
                shape = _shape(passage.turn.text[word.start : word.end], addressee) if word else Shape.MARKER
                word_tokens = word.tokens if word else [self._marker_token]
                slots.append(Slot(passage, word))
                first_tokens.append(len(tokens))
                tokens += word_tokens
                marks += [(shape, place)] * len(word_tokens)
        return Window(passages, slots, *(np.array(values, np.int64) for values in (tokens, marks, first_tokens)))


def _fitting(words: list[Word], tokens: int) -> int:
    """How many of `words`, from the first, fit in `tokens` tokens."""
    for count, word in enumerate(words):
        tokens -= len(word.tokens)
        if tokens < 0:
            return count
    return len(words)


def _pieces(passage: Passage) -> Iterator[Passage]:
    """Cut a long turn at the ends of sentences, or between words where one sentence is too long."""
    words = passage.words
    if len(passage) <= MAX_PIECE_TOKENS:
        yield from [passage] if words else []
        return
    text = passage.turn.text
    cuts = [bisect_left(words, end, key=lambda word: word.start) for _, end in sentence_spans(text, 0, len(text))]
    first = 0
    while first < len(words):
        limit = first + _fitting(words[first : first + MAX_PIECE_TOKENS], MAX_PIECE_TOKENS)
        whole_sentences = bisect_right(cuts, limit)
        last = cuts[whole_sentences - 1] if whole_sentences and cuts[whole_sentences - 1] > first else limit
        yield replace(passage, words=words[first:last])
        first = last


def _shortened(context: list[Passage], piece_tokens: int) -> list[Passage]:
    budget = max(_USUAL_WINDOW_TOKENS - piece_tokens, _LEAST_CONTEXT_TOKENS)
    tails = []
    for passage in reversed(context):
        tails.append(passage.tail(min(budget, _MOST_TOKENS_PER_CONTEXT)))
        budget -= len(tails[-1])
    return tails[::-1]


def _voices(passages: tuple[Passage, ...]) -> list[Voice]:
    people = list(dict.fromkeys(p.turn.speaker for p in reversed(passages) if p.turn.role == "person"))
    return [Voice(people.index(p.turn.speaker)) if p.turn.role == "person" else Voice.ASSISTANT for p in passages]


def _shape(word: str, addressee: list[str]) -> Shape:
    if len(word) > 1 and word.casefold() in addressee:
        return Shape.ADDRESSEE
    return Shape.CAPITALISED if word[:1].isupper() else Shape.PLAIN
