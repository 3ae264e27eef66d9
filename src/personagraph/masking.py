"""Blotting out the words of facts that are not to be seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from personagraph.facts import Evidence, Fact, Statement

MASK = "█"
# The user's relations make faint guesses at many values, and those must not hide a surer fact.
FAINT_SCORE = 0.25


class HiddenPhrases:
    """The objects of statements that are not to be seen, each in the turns that state it."""

    def __init__(self, statements: Iterable[Statement] = ()) -> None:
        self._by_turn: dict[tuple[str, int], list[Statement]] = defaultdict(list)
        self._by_first_word: dict[str, set[str]] = defaultdict(set)
        self.add(statements)

    def __bool__(self) -> bool:
        return bool(self._by_turn)

    def __iter__(self) -> Iterator[Statement]:
        return (statement for statements in self._by_turn.values() for statement in statements)

    def add(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            for quote in statement.evidence:
                self._by_turn[quote.conversation, quote.turn].append(statement)
            if statement.score >= FAINT_SCORE and (words := _words(statement.object)):
                self._by_first_word[words[0]].add(statement.object)

    def echoes(self, fact: Fact) -> set[str]:
        """The hidden phrases that other turns may repeat in the evidence of `fact`, but for those that it shows."""
        words = {word for quote in fact.evidence for word in _words(quote.text)}
        phrases = {phrase for word in words for phrase in self._by_first_word.get(word, ())}
        return {each for each in phrases if not (_holds(fact.subject, each) or _holds(fact.object, each))}

    def masked(self, quote: Evidence, also: Iterable[str] = ()) -> Evidence:
        phrases = {*(each.object for each in self._in_turn(quote)), *also}
        return quote.model_copy(update={"text": masked(quote.text, phrases)}) if phrases else quote

    def has_twin(self, claim: Fact | Statement) -> bool:
        """Whether `claim` takes its object from the words of a hidden one, under another relation."""
        if not any(map(self._in_turn, claim.evidence)):
            return False
        source = next((quote for quote in claim.evidence if _holds(quote.text, claim.object)), claim.evidence[0])
        phrases = {
            each.object
            for each in self._in_turn(source)
            if each.relation != claim.relation
            and each.score >= min(FAINT_SCORE, claim.score)
            and any(_overlap(quote, source) for quote in each.evidence)
        }
        is_blotted = _holds(source.text, claim.object) and not _holds(masked(source.text, phrases), claim.object)
        return is_blotted or any(_holds(claim.object, phrase) for phrase in phrases)

    def _in_turn(self, quote: Evidence) -> list[Statement]:
        return self._by_turn.get((quote.conversation, quote.turn), [])


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _overlap(one: Evidence, other: Evidence) -> bool:
    return one.turn == other.turn and one.start < other.end and other.start < one.end


def _holds(text: str, phrase: str) -> bool:
    return masked(text, [phrase]) != text


def masked(text: str, phrases: Iterable[str]) -> str:
    """`text` with each of `phrases` blotted out, at the same length."""
    for phrase in sorted(phrases, key=len, reverse=True):
        pattern = r"\s+".join(map(re.escape, phrase.split()))
        text = re.sub(rf"(?<![^\W_]){pattern}(?![^\W_])", lambda match: MASK * len(match[0]), text, flags=re.IGNORECASE)
    return text
