"""The facts of one conversation or one memory, as a user has asked to see them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from personagraph.conversation import Conversation
from personagraph.facts import Changes, Evidence, Fact, Statement
from personagraph.people.belief import Belief
from personagraph.relations import RelationTable
from personagraph.results import Facts
from personagraph.settling.ledger import Ledger, changes_between

if TYPE_CHECKING:
    from personagraph.people.clues import Reading

MASK = "█"
# The user's relations make faint guesses at many values, and those must not hide a surer fact.
FAINT_SCORE = 0.25


@dataclass(frozen=True)
class Selection:
    relations: RelationTable
    min_score: float
    shown: frozenset[str]
    excluded: frozenset[str]  # not shown, and masked in the evidence of other facts too


class Profile:
    """`min_score` applies before settling and the choice of relations after: a hidden fact still ends a shown one."""

    def __init__(
        self, selection: Selection, conversation: Conversation | None = None, belief: Belief | None = None
    ) -> None:
        self._selection = selection
        self._conversation = conversation
        self._ledger = Ledger(selection.relations)
        self._hidden = HiddenPhrases()
        self._belief = belief
        self._inferred: list[Fact] = []

    @property
    def facts(self) -> Facts:
        shown = self._shown(self._ledger.facts + self._inferred)
        return Facts(shown, self._selection.relations, self._conversation, self._hidden)

    def add(self, statements: list[Statement], readings: Iterable["Reading"] = ()) -> Changes:
        # Whatever its score: a doubtful diagnosis is no less private.
        self._hidden.add(each for each in statements if each.relation in self._selection.excluded)
        believed = [each for each in statements if each.score >= self._selection.min_score]
        changes = self._ledger.add(believed)
        if self._belief:
            # A faint sign that a relation is over is reason enough not to infer it.
            endings = (each for each in statements if each.status != "present" and each.score >= FAINT_SCORE)
            self._belief.add([*believed, *endings], readings)
            changes = self._with_inferred(changes, list(self._as_chosen(self._belief.facts())))
        return Changes(**{kind: self._shown(facts) for kind, facts in changes})

    def _as_chosen(self, inferred: list[Fact]) -> Iterator[Fact]:
        """An inferred relation has no direction of its own, so `only` and `exclude` apply to both."""
        shown, excluded = self._selection.shown, self._selection.excluded
        for fact in inferred:
            inverse = self._selection.relations[fact.relation].inverse
            if excluded.isdisjoint((fact.relation, inverse)):
                turned = {"subject": fact.object, "relation": inverse, "object": fact.subject}
                yield fact.model_copy(update=turned) if inverse in shown and fact.relation not in shown else fact

    def _with_inferred(self, stated: Changes, inferred: list[Fact]) -> Changes:
        """An inferred fact that comes to be stated keeps its id, so it is added again and not removed."""
        changes, self._inferred = changes_between(self._inferred, inferred), inferred
        now_stated = {fact.id for fact in stated.added}
        removed = tuple(fact for fact in changes.removed if fact.id not in now_stated)
        return Changes(added=stated.added + changes.added, ended=stated.ended, removed=stated.removed + removed)

    def _shown(self, facts: Iterable[Fact]) -> tuple[Fact, ...]:
        chosen = tuple(fact for fact in facts if fact.relation in self._selection.shown)
        if not self._hidden:
            return chosen
        return tuple(self._masked(fact) for fact in chosen if not self._hidden.has_twin(fact))

    def _masked(self, fact: Fact) -> Fact:
        # Inferred evidence can be any turn, such as another person's echo of what is hidden.
        echoes = {each.object for each in self._hidden if each.score >= FAINT_SCORE} if fact.inferred else ()
        evidence = tuple(self._hidden.masked(quote, echoes) for quote in fact.evidence)
        return fact.model_copy(update={"evidence": evidence})


class HiddenPhrases:
    """The objects of statements that are not to be seen, each in the turns that state it."""

    def __init__(self, statements: Iterable[Statement] = ()) -> None:
        self._by_turn: dict[tuple[str, int], list[Statement]] = defaultdict(list)
        self.add(statements)

    def __bool__(self) -> bool:
        return bool(self._by_turn)

    def __iter__(self) -> Iterator[Statement]:
        return (statement for statements in self._by_turn.values() for statement in statements)

    def add(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            for quote in statement.evidence:
                self._by_turn[quote.conversation, quote.turn].append(statement)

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


def people_in(fact: Fact | Statement, relations: RelationTable) -> list[str]:
    return [fact.subject, fact.object] if relations[fact.relation].object_kind == "person" else [fact.subject]


def involves(fact: Fact, asked: str, relations: RelationTable) -> bool:
    return any(goes_by(name, asked) for name in people_in(fact, relations))


def goes_by(name: str, asked: str) -> bool:
    """Whether `asked` is `name` or its first word, in any case."""
    return asked.casefold() in (name.casefold(), *name.casefold().split()[:1])
