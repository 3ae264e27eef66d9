"""The list in which facts are given."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from personagraph.conversation import Conversation
from personagraph.definitions import read_relations
from personagraph.facts import Fact, Statement
from personagraph.relations import RELATIONS, RelationTable

if TYPE_CHECKING:
    from pandas import DataFrame


class Facts(list[Fact]):
    """A list of facts that shows as a table in a notebook, and knows what a report needs.

    Args:
        relations: What the facts' relations mean. By default one that is not built in is worded from its name.
        conversation: What they were read from. Without it, a report holds their quotes and no other words.
        excluded: The statements that were left out, whose words a report must not show.
    """

    def __init__(
        self,
        facts: Iterable[Fact] = (),
        relations: RelationTable | None = None,
        conversation: Conversation | None = None,
        excluded: Iterable[Statement] = (),
    ) -> None:
        super().__init__(facts)
        self.relations = relations or _relations_of(self)
        self.conversation = conversation
        self.excluded = tuple(excluded)

    def where(self, keep: Callable[[Fact], object]) -> "Facts":
        """Some of the facts. A slice or a comprehension gives a plain list, which knows nothing more."""
        return Facts(filter(keep, self), self.relations, self.conversation, self.excluded)

    def to_pandas(self) -> "DataFrame":
        """A row for each fact, with the columns of the CSV output."""
        from personagraph.outputs.dataframe import dataframe

        return dataframe(self, self.conversation)

    def _repr_html_(self) -> str:
        from personagraph.outputs.notebook import table

        return table(self, self.relations)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle must not carry the conversation, or what was excluded from it."""
        return list, (list(self),)


def _relations_of(facts: list[Fact]) -> RelationTable:
    unknown = {fact.relation: fact.relation for fact in facts if fact.relation not in RELATIONS}
    return RelationTable(read_relations(unknown)) if unknown else RELATIONS
