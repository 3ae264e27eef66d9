"""What the people model can say of a pair. Each task has outputs of its own, over the same reading of the pair."""

from personagraph.tables import rows

_ROWS = rows(__file__)

LABELS = tuple(row["label"] for row in _ROWS)
PLACES = {label: place for place, label in enumerate(LABELS)}
INVERSES = {row["label"]: row["inverse"] for row in _ROWS if row["inverse"]}
EVERYDAY_OF = {row["label"]: tuple(row["everyday"].split()) for row in _ROWS}

# The first and last are in their data sets' order. Only the everyday labels become facts.
TASKS = DIALOGRE, EVERYDAY, DDREL = tuple(
    tuple(row["label"] for row in _ROWS if row["task"] == task) for task in ("dialogre", "everyday", "ddrel")
)
SAME_PERSON = "same_person"

# For each number of classes, the class of each of DDRel's labels.
CLASSES = {
    count: tuple(row[column] for row in _ROWS if row["task"] == "ddrel")
    for count, column in ((4, "of_four"), (6, "of_six"), (13, "label"))
}


def outputs(task: tuple[str, ...]) -> slice:
    """Where a task's labels are among all the outputs."""
    return slice(PLACES[task[0]], PLACES[task[-1]] + 1)
