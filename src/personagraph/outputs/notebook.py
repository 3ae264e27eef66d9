"""A table for a notebook. It has no script, so it shows wherever the notebook is read."""

from personagraph.outputs.templates import rendered
from personagraph.results import Facts

_MOST_ROWS = 100


def table(facts: Facts) -> str:
    return rendered("notebook.html", shown=facts[:_MOST_ROWS], total=len(facts), relations=facts.relations)
