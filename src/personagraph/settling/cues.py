"""What the wording of a statement says about the facts before it, beyond the rules in relations.tsv."""

import re

from personagraph.facts import Statement
from personagraph.kinship import SINGULARS
from personagraph.words import plain_words

_MOVE = re.compile(r"\b(?:moved|relocated|[ei]m+igrated|now (?:\w+ )?liv(?:e|es|ing))\b", re.I)
_FAVOURITE = re.compile(r"\bfav(?:e|ou?rite)?s?\b", re.I)
_MEANT = r"(?:(?:I|sorry|oops) |(?<!\w ))meant(?! to (?!say|type|write))"  # not "which meant", nor "I meant to call"
_CORRECTION_WORD = rf"\b(?:typo|mistyped|misspoke|correction|autocorrect|{_MEANT})\b"
_STARRED_WORD = r"^\*\w[^*]*\Z|^[^*]*\w\*\Z"
_CORRECTION = re.compile(f"{_CORRECTION_WORD}|{_STARRED_WORD}", re.I)
# Having a kitten contradicts having "no pets", though the objects differ.
GENERAL_VALUES = {"have_pet": ("pets", "animals")}
_UNMARRIED = frozenset("divorced widow widowed widower separated".split())


def tells_of_a_move(statement: Statement) -> bool:
    text = statement.quote.text
    return bool(_MOVE.search(text)) or f"{statement.object} now" in text


def names_a_favourite(statement: Statement) -> bool:
    return bool(_FAVOURITE.search(statement.quote.text))


def is_correction(statement: Statement) -> bool:
    return bool(_CORRECTION.search(statement.quote.text))


def couples_ended(statement: Statement) -> tuple[str, ...]:
    """The relations between people that a new marital status ends: a divorce ends a marriage, not a courtship."""
    words = set(plain_words(statement.object)) if statement.relation == "marital_status" else set()
    return ("spouse", "partner") if "single" in words else ("spouse",) if words & _UNMARRIED else ()


def couple_implied(value: str) -> str | None:
    """The relation between people that goes with "wife" or "boyfriend"."""
    return next((SINGULARS[word].relation for word in plain_words(value) if word in SINGULARS), None)
