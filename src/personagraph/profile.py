"""The facts of one conversation or one memory, as a user has asked to see them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from personagraph.conversation import Conversation
from personagraph.facts import Changes, Fact, Statement
from personagraph.masking import FAINT_SCORE, HiddenPhrases
from personagraph.people.belief import Belief
from personagraph.relations import RelationTable
from personagraph.results import Facts
from personagraph.settling.ledger import Ledger, changes_between
from personagraph.words import goes_by

if TYPE_CHECKING:
    from personagraph.people.clues import Reading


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
        echoes = self._hidden.echoes(fact)
        evidence = tuple(self._hidden.masked(quote, echoes) for quote in fact.evidence)
        return fact.model_copy(update={"evidence": evidence})


def people_in(fact: Fact | Statement, relations: RelationTable) -> list[str]:
    return [fact.subject, fact.object] if relations[fact.relation].object_kind == "person" else [fact.subject]


def involving(facts: Facts, asked: str) -> Facts:
    """Those about whoever is labelled `asked` or, if no one is, has that name."""
    if labelled := facts.where(lambda fact: any(goes_by(name, asked) for name in people_in(fact, facts.relations))):
        return labelled
    people = called(facts, asked)
    return facts.where(lambda fact: not people.isdisjoint(people_in(fact, facts.relations)))


def called(facts: Iterable[Fact], name: str) -> set[str]:
    return {fact.subject for fact in facts if fact.relation == "name" and not fact.past and goes_by(fact.object, name)}
