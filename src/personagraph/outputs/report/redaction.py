"""Keeping the words of excluded facts off the page."""

import re
from collections.abc import Iterable

from personagraph.facts import Fact, Statement
from personagraph.masking import FAINT_SCORE, MASK
from personagraph.results import Facts
from personagraph.words import plain_words

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_STEM_LETTERS = 6  # diabetes and diabetic, pregnant and pregnancy
_SAY_NOTHING = frozenset(
    """a an the and or but of to in on at by for from with as is am are was be been have has had do not no i me my we
    our you your he his she her they their it its this that some very s t m""".split()
)


class Redaction:
    """Masks each word of an excluded fact's object wherever it occurs, since other turns echo it.

    A faint guess spares the words that a shown fact has as its value.
    """

    def __init__(self, sections: list[Facts]) -> None:
        excluded = [statement for facts in sections for statement in facts.excluded]
        shown = _stems(fact for facts in sections for fact in facts)
        self._stems = (_stems(excluded) - shown) | _stems(each for each in excluded if each.score >= FAINT_SCORE)

    def masked(self, text: str) -> str:
        """At the same length, so that the offsets of quotes hold."""
        return _WORD.sub(self._masked_word, text) if self._stems else text

    def _masked_word(self, word: re.Match[str]) -> str:
        return MASK * len(word[0]) if _stem(word[0]) in self._stems else word[0]


def _stems(claims: Iterable[Fact | Statement]) -> set[str]:
    words = {word for claim in claims for word in _WORD.findall(claim.object)}
    return {_stem(word) for word in words if word.casefold() not in _SAY_NOTHING}


def _stem(word: str) -> str:
    plain = "".join(plain_words(word))
    return (plain.removesuffix("s") if len(plain) > 3 else plain)[:_STEM_LETTERS]
