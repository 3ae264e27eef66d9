"""From the words that the model points at to the person meant: "my sister", said by Ana, is "Ana's sister"."""

import re

from personagraph.extraction.windows import Passage, Window
from personagraph.kinship import PLURALS, SINGULARS
from personagraph.mentions import description
from personagraph.words import plain_words

_PRONOUNS = frozenset(
    """i me my mine myself we us our ours you your yours yourself u he him his she her hers they them their theirs
    it its this that these those who one both someone somebody anyone everyone everybody nobody""".split()
)
_OWNER = r"my|our|your|ur|his|her|their"
_TELLS_APART = r"other|older|younger|oldest|youngest|elder|eldest|middle|big|little|baby|twin|first|second|best|new|old"
# The model sometimes points at "son" alone where the text has "my other son".
_LEAD_IN = re.compile(rf"\b(?:(?:{_OWNER}) |\w+['’]s )*(?:(?:{_TELLS_APART}) |(?:ex|step|half|great)[- ])*\Z", re.I)
_LEAD_IN_CHARS = 60
_DESCRIBES = rf"(?i:{_OWNER}|{_TELLS_APART}|an?|the|this|that|ex|step|half|great|grand|dear)"
_FULL_NAME = re.compile(rf"(?!{_DESCRIBES} )(?:[A-Z][a-z]+ )+[A-Z][a-z]+")  # Wei Ma, but not Big Sister
_CUT_WORD = re.compile(r"\w+['’]?\Z")  # it may also point at the "s husband" of "Priya's husband"
_OWNED = re.compile(rf"(?:one of )?(?P<owner>{_OWNER}) (?P<who>.+)", re.I)
_DESCRIBED = re.compile(r"(?:an?|the|this|that) (?P<who>.+?)(?: of (?:mine|ours))?", re.I)
_NOUN_AND_NAME = re.compile(r"(?:.+ )?(?P<noun>[a-z-]+) (?P<name>[A-Z][a-z]+(?: [A-Z][a-z]+)*)")  # my friend Bob
_SPANS_CLAUSES = re.compile(r"[,;:!?]")
_POSSESSIVE = re.compile(r"['’]s\b")


def is_pronoun(phrase: str) -> bool:
    return phrase.casefold() in _PRONOUNS and phrase not in ("US", "IT")


def is_kin(phrase: str) -> bool:
    """Whether `phrase` ends in a noun such as "sister", and so describes a person without naming them."""
    ends_in_one = any(word in SINGULARS or word in PLURALS for word in plain_words(phrase)[-1:])
    return ends_in_one and not _FULL_NAME.fullmatch(phrase)


def person_at(window: Window, slots: range) -> str | None:
    """The person at `slots`, or None where that is an assistant or the window does not show who it is."""
    passage, word = window.slots[slots.start]
    if word is None:
        return passage.turn.speaker if passage.turn.role == "person" else None
    phrase = " ".join(window.text(slots).split())
    before = passage.turn.text[max(word.start - _LEAD_IN_CHARS, 0) : word.start]
    if cut := _CUT_WORD.search(before):
        before, phrase = before[: cut.start()], cut[0] + phrase
    for each in window.passages:
        if each.turn.speaker.casefold() == phrase.casefold():
            return each.turn.speaker if each.turn.role == "person" else None
    if is_kin(phrase) and not _OWNED.match(phrase):
        lead_in = _LEAD_IN.search(before)
        phrase = (lead_in[0] if lead_in else "") + phrase
    return _with_owner(phrase.replace("’", "'").removesuffix("'s"), passage, window)


def _with_owner(phrase: str, passage: Passage, window: Window) -> str | None:
    speaker = window.passages[-1].turn.speaker
    if is_pronoun(phrase) or not plain_words(phrase) or _SPANS_CLAUSES.search(phrase):
        return None
    if (named := _NOUN_AND_NAME.fullmatch(phrase)) and named["noun"] in SINGULARS and not is_kin(named["name"]):
        return named["name"]
    if owned := _OWNED.fullmatch(phrase):
        owner = _owner(owned["owner"].lower(), passage, window)
        return owner and description(owner, owned["who"].lower())
    if described := _DESCRIBED.fullmatch(phrase):
        return description(speaker, described["who"].lower())
    if is_kin(phrase) and not _POSSESSIVE.search(phrase):
        return description(speaker, phrase.lower())
    return phrase


def _owner(possessive: str, passage: Passage, window: Window) -> str | None:
    if possessive in ("my", "our"):
        return passage.turn.speaker if passage.turn.role == "person" else None
    if possessive in ("your", "ur"):
        others = (each.turn for each in reversed(window.passages) if each.turn.speaker != passage.turn.speaker)
        listener = next(others, None)
        return listener.speaker if listener and listener.role == "person" else None
    return None
