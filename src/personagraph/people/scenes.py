"""Lines of dialogue to model input, for training and inference alike. A speaker's label never reaches the model."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from personagraph.extraction.sentences import readable

Mask = NDArray[np.bool_]

_CHUNK_TOKENS = 510  # all the encoder's positions, but for the two that open and close a chunk
_TOKEN_DISTANCES = np.array([-8, -4, -2, -1, 0, 1, 2, 3, 5, 9])  # the lower bounds of their buckets
_NEAR_LINES = np.arange(-2, 3)
_LINE_DISTANCES = np.arange(-3, 4)
_PRONOUNS = {
    ("my",): 3,
    ("your",): 3,
    ("i", "me"): 6,
    ("you",): 6,
    ("we", "our", "us"): 6,
}  # with their reach in tokens
ROLE_COUNT = 4 + len(_NEAR_LINES) + 3 * len(_PRONOUNS) + len(_TOKEN_DISTANCES) + 1 + len(_LINE_DISTANCES)


class Line(NamedTuple):
    speakers: tuple[str, ...]  # several, where they speak at once
    text: str


class Person(NamedTuple):
    """One side of a pair: a speaker, whoever some names stand for, or both."""

    speaker: str | None = None
    names: tuple[str, ...] = ()  # exactly as the text has them


class Scene:
    """Lines that are read together. Each array has an entry for each token."""

    def __init__(self, lines: Sequence[Line], tokenizer: Tokenizer) -> None:
        self.lines = lines
        self._texts = [readable(line.text) for line in lines]
        numbers: dict[str, int] = {}
        rows: list[tuple[int, int, int, int]] = []
        for place, (line, text) in enumerate(zip(lines, self._texts, strict=True)):
            label = "".join(f" {numbers.setdefault(speaker, len(numbers) + 1)}" for speaker in line.speakers) + ":"
            encoding = tokenizer.encode(f"{label} {text}", add_special_tokens=False)
            shift = len(label) + 1
            rows += [
                (token, place, max(start - shift, 0), max(end - shift, 0))
                for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True)
            ]
        self.tokens, self.line_of, self.starts, self.ends = np.array(rows).T
        self.is_text: Mask = self.ends > 0
        self._pieces = [self._texts[line][start:end] for _, line, start, end in rows]
        self.is_capital = np.array([piece[:1].isupper() for piece in self._pieces])
        self._after_pronouns = np.column_stack([self._after(*each) for each in _PRONOUNS.items()])
        self._frame = tokenizer.encode("").ids

    def __len__(self) -> int:
        return len(self.tokens)

    def chunks(self) -> list[NDArray[np.int64]]:
        """The tokens in even parts that the encoder can take, each between its opening and closing token."""
        opening, closing = self._frame
        cuts = np.linspace(0, len(self), ceil(len(self) / _CHUNK_TOKENS) + 1).astype(int)
        return [np.array([opening, *self.tokens[start:end], closing]) for start, end in pairwise(cuts)]

    def covering(self, phrases: Iterable[str]) -> Mask:
        """The tokens of `phrases`, wherever they stand as whole words."""
        covered = np.zeros(len(self), bool)
        for pattern in (whole_words(phrase) for phrase in phrases if phrase):
            for place, text in enumerate(self._texts):
                for match in pattern.finditer(text):
                    covered |= (self.line_of == place) & (self.starts < match.end()) & (self.ends > match.start())
        return covered

    def text_of(self, chosen: Mask) -> str:
        """The words from the first chosen token to the last, in each line."""
        in_lines = ((text, chosen & (self.line_of == place)) for place, text in enumerate(self._texts))
        return " ".join(text[self.starts[own].min() : self.ends[own].max()] for text, own in in_lines if own.any())

    def roles(self, person: Person) -> Mask:
        """Where each token stands to `person`. The first role marks the tokens that stand for them."""
        named = self.covering(person.names)
        speaks = np.array([person.speaker in line.speakers for line in self.lines])
        stands_for = named | (speaks[self.line_of] & ~self.is_text)
        speaks_near = np.pad(speaks, _NEAR_LINES[-1])[self.line_of[:, None] + _NEAR_LINES + _NEAR_LINES[-1]]
        # A line is most often meant for whoever spoke before its speaker, or speaks after them.
        runs = np.cumsum([1, *(one.speakers != other.speakers for one, other in pairwise(self.lines))])
        addressed = np.column_stack([np.isin(runs + step, runs[speaks]) for step in (-1, 1)])[self.line_of]
        parts = np.column_stack([speaks[self.line_of], addressed])
        after_pronouns = (parts[:, :, None] & self._after_pronouns[:, None, :]).reshape(len(self), -1)
        ever_speaks = np.full(len(self), speaks.any())
        return np.column_stack([stands_for, ever_speaks, speaks_near, addressed, after_pronouns, *self._around(named)])

    def _around(self, named: Mask) -> tuple[Mask, Mask]:
        """How far each token is from the nearest mention: in tokens if that is in its line, and in lines."""
        tokens_away = np.arange(len(self))[:, None] - np.flatnonzero(named)
        lines_away = self.line_of[:, None] - self.line_of[named]
        if not named.any():
            tokens_away = lines_away = np.zeros((len(self), 1), int)
        nearest = np.arange(len(self)), (abs(lines_away) * len(self) + abs(tokens_away)).argmin(1)
        tokens_away, lines_away = tokens_away[nearest][:, None], lines_away[nearest][:, None]
        buckets = np.searchsorted(_TOKEN_DISTANCES, tokens_away, "right") == np.arange(len(_TOKEN_DISTANCES) + 1)
        lines = lines_away.clip(_LINE_DISTANCES[0], _LINE_DISTANCES[-1]) == _LINE_DISTANCES
        return buckets & (lines_away == 0) & named.any(), lines & named.any()

    def _after(self, words: Container[str], reach: int) -> Mask:
        """The tokens that are one of `words`, or follow one closely in its line."""
        places = np.arange(len(self))
        last = np.maximum.accumulate(np.where([piece.lower() in words for piece in self._pieces], places, -1))
        after: Mask = (last >= 0) & (places - last <= reach) & (self.line_of[last] == self.line_of)
        return after


def whole_words(phrase: str, flags: int = 0) -> re.Pattern[str]:
    """Finds `phrase` in readable text."""
    return re.compile(rf"(?<![^\W_]){re.escape(readable(phrase))}(?![^\W_])", flags)
