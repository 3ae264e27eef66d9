"""When two objects are the same value."""

import re
from functools import lru_cache

from personagraph.kinship import SINGULARS
from personagraph.relations import Relation
from personagraph.words import plain_words

Key = tuple[str, ...]

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NUMBERS = {word: value for value, word in enumerate(_UNITS)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_ARTICLES = frozenset("a an the my our your his her their s".split())
_FILLERS = _ARTICLES | frozenset("to of some play playing go going do doing eat eating drinking watch watching".split())
_AGE_UNITS = frozenset("year years yr yrs yo y old age aged".split())
_SYNONYMS = {
    "woman": "female",
    "f": "female",
    "man": "male",
    "guy": "male",
    "m": "male",
    "widower": "widow",
    "widowed": "widow",
}
_LONE_CAPITAL = re.compile(r"\b[A-Z]\b(?![+#.'’])")  # blood type A, size S: no article
_MINUS = re.compile(r"(?<![\w.,)-])(?:[-−][$£€]?|minus )(?=\d)")
_FIGURE = re.compile(r"(?:minus)?\d(?!.*0s\Z)")  # 9.5 and 72kg, but not 40s
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)\Z")
_ENDING = re.compile(r"(?<=\w{3})(?:(?<![su])s|ing|e|es)\Z")
_DOUBLED_LETTER = re.compile(r"([a-z])\1\Z")


@lru_cache(maxsize=4096)
def value_key(relation: Relation, value: str) -> Key:
    """What is left of `value` without its spelling: "Dogs" and "a dog" agree, as do "41" and "forty-one years"."""
    if relation.object_kind == "person":
        return (value,)
    if relation.object_kind == "none":
        return ("",)
    words = plain_words(_MINUS.sub("minus", value).replace("-", " "))
    if relation.object_kind == "name":
        key = [word.replace(".", "") for word in words if word not in _ARTICLES]
    elif relation.object_kind == "number":
        key = [word for word in _with_digits(words) if word not in _AGE_UNITS]
    else:
        letters = plain_words(" ".join(_LONE_CAPITAL.findall(value))) if relation.is_own else []
        stems = [_stem(word) for word in _with_digits(words) if word not in _FILLERS and word not in letters]
        key = sorted(stems + letters)
    return tuple(key or words or [value])


def differs(relation: Relation, new: Key, old: Key) -> bool:
    """Whether `new` cannot be a vaguer or fuller `old`, as "forties" is of "41" and "happily married" of "married"."""
    if relation.object_kind == "number" and not any(map(_FIGURE.match, new)):
        return False
    return not (set(new) <= set(old) or set(old) <= set(new))


def _with_digits(words: list[str]) -> list[str]:
    written: list[str] = []
    for previous, word in zip(["", *words], words, strict=False):
        if previous in _TENS and word in _UNITS[1:10]:
            written[-1] = str(_NUMBERS[previous] + _NUMBERS[word])
        else:
            written.append(str(_NUMBERS.get(word, word)))
    return written


def _stem(word: str) -> str:
    if word in SINGULARS:
        word = SINGULARS[word].noun
    word = _ORDINAL_ENDING.sub("", _SYNONYMS.get(word, word))
    return word if word.isdigit() else _DOUBLED_LETTER.sub(r"\1", _ENDING.sub("", word))
