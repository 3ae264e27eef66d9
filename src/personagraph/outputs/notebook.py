"""A table for a notebook. It has no script, so it shows wherever the notebook is read."""

from collections.abc import Sequence

from personagraph.facts import Fact
from personagraph.outputs.templates import rendered
from personagraph.relations import RelationTable

_MOST_ROWS = 100


def table(facts: Sequence[Fact], relations: RelationTable) -> str:
    return rendered("notebook.html", shown=facts[:_MOST_ROWS], total=len(facts), relations=relations)
