"""Removing from a triplet what its utterance does not say (section 3.2, step 3)."""

import re
from functools import cache
from itertools import groupby

import snowballstemmer

from personagraph.datasets.persona_chat import BLANK, Attribute, Line

SPEAKER = "i"

_FIRST_PERSON = frozenset({SPEAKER, "me", "my", "myself", "we"})
_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")
_FUNCTION_WORDS = frozenset("a am an and are at be for have i in is it my of on or the to was with".split())
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_STEMMER = snowballstemmer.stemmer("english")


def grounded(line: Line) -> Line:
    """Subjects and objects become the utterance's own words. A triplet goes if it says nothing of one of them."""
    triplets = []
    for subject, relation, value in line.triplets:
        owner = SPEAKER if subject.lower() in _FIRST_PERSON else words_for(subject, line.text, keep="my")
        if owner and value != BLANK and (said := words_for(value, line.text)):
            triplets.append(Attribute(owner, relation, said))
    return line._replace(triplets=tuple(dict.fromkeys(triplets)))


def words_for(phrase: str, text: str, keep: str | None = None) -> str | None:
    """The best run of words in `text` that have the stems of `phrase`: one with its last word, then the longest.

    Function words count for nothing, and are cut from both ends, but for `keep` at the start.
    """
    stems = [_stem(word) for word in _TOKEN.findall(phrase) if word[0].isalnum()]
    runs = []
    for is_in_phrase, group in groupby(_TOKEN.finditer(text), key=lambda token: _stem(token[0]) in stems):
        tokens = list(group)
        content = [each for each in tokens if each[0].lower() not in _FUNCTION_WORDS]
        if is_in_phrase and content:
            first = tokens[0] if tokens[0][0].lower() == keep else content[0]
            has_last_word = any(_stem(token[0]) == stems[-1] for token in content)
            runs.append(((has_last_word, len(content)), text[first.start() : content[-1].end()]))
    return max(runs, key=lambda run: run[0])[1] if runs else None


@cache
def _stem(word: str) -> str:
    word = word.lower()
    return str(_NUMBERS.index(word) if word in _NUMBERS else _STEMMER.stemWord(word))
