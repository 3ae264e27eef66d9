"""From the words that the model tags to a value that stands alone."""

import re

from personagraph.extraction.subjects import is_kin, is_pronoun, person_at
from personagraph.extraction.windows import Window
from personagraph.relations import Relation
from personagraph.words import plain_words

# The tokenizer splits "stand-up" and "O'Neill", and the model may tag only a part.
_WORD_BEFORE = re.compile(r"(?:\b(?!(?i:ex)-)[^\W\d_]+-|\b[A-Z]['’]|(?<=[a-z] )A )+\Z")  # and "type A negative"
_WORD_AFTER = re.compile(r"[\u0300-\u036f]*(?:-(?!(?:based|born)\b)[^\W\d_]+|['’][A-Z]\w+)*")
_SIGN_BEFORE = re.compile(r"(?<![\w.,)-])[-−](?=[$£€]?\d)")
_SIGN_AFTER = re.compile(r"(?<=\w)[+#]+(?!\w)|(?:(?<=\b[A-Z])|(?<=\b[A-Z]{2}))[-−](?![\w-])")  # C++, O-
_LONGEST_WORD_CHARS = 40
_LOOSE_OPENING = re.compile(r"(?:[,;:!?)-] ?|\. |['’]s\b ?|(?:an?|my|our|your|and|or|of|about)(?: |\Z))*")
_LOOSE_ENDING = re.compile(r"(?: ?[,;:(-]| (?:an?|the|my|our|your|and|or|of|to|for|with))*\Z")
_EMPTY_ALONE = frozenset("the to in on at for with not".split())


def value_at(window: Window, slots: range, relation: Relation) -> str | None:
    """The value at `slots`, or None where those words are no value of `relation`."""
    (passage, first), (_, last) = window.slots[slots[0]], window.slots[slots[-1]]
    if not (first and last):
        return person_at(window, slots) if "people" in relation.groups else None
    text, start, end = passage.turn.text, first.start, last.end
    if not text[start:end].isdigit():
        before = _WORD_BEFORE.search(text, max(start - _LONGEST_WORD_CHARS, 0), start)
        after = _WORD_AFTER.match(text, end, end + _LONGEST_WORD_CHARS)
        start, end = before.start() if before else start, after.end() if after else end
    phrase = _LOOSE_ENDING.sub("", _LOOSE_OPENING.sub("", " ".join(text[start:end].split()), count=1), count=1)
    if is_pronoun(phrase) or _EMPTY_ALONE.issuperset(plain_words(phrase)):
        return None
    phrase = _signed(phrase, text, start)
    is_speaker = any(each.turn.speaker == phrase for each in window.passages)
    return None if relation.object_kind == "person" and is_kin(phrase) and not is_speaker else phrase


def _signed(phrase: str, text: str, near: int) -> str:
    """A sign is a word of its own to the model and looks like loose punctuation, but -18 is not 18, nor O- O."""
    start = text.find(phrase, near, near + len(phrase) + _LONGEST_WORD_CHARS)
    if start < 0:
        return phrase
    before, after = _SIGN_BEFORE.match(text, max(start - 1, 0)), _SIGN_AFTER.match(text, start + len(phrase))
    return text[before.start() if before else start : after.end() if after else start + len(phrase)]
