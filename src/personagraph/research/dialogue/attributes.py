"""People's attributes for SocAoG: which kinds of fact the fact model has found about each, turn by turn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from personagraph.conversation import Turn
from personagraph.corpus.dialogues import Dialogue
from personagraph.extraction.context import exchanges
from personagraph.extractor import Extractor
from personagraph.relations import RELATIONS

ATTRIBUTES = tuple(
    "has_profession employed_by_company attend_school marital_status relationship have_children have_sibling "
    "have_family have_pet live_with spouse partner parent child sibling relative friend boss roommate".split()
)
_DOUBT = 0.01  # of any attribute, said or not

Mention = tuple[int, str, str, float]  # turn, person, attribute and score


def mentions(dialogue: Dialogue, extractor: Extractor) -> list[Mention]:
    turns = [Turn(speaker=", ".join(line.speakers) or "Someone", text=line.text) for line in dialogue.lines]
    found = []
    for turn, statements in enumerate(extractor.statements("dialogue", list(exchanges(turns)))):
        for each in (each for each in statements if each.status == "present"):
            sides = (each.subject, each.relation), (each.object, RELATIONS[each.relation].inverse)
            found += [(turn, person, name, each.score) for person, name in sides if name and name in ATTRIBUTES]
    return found


def log_odds(found: Sequence[Mention], people: Sequence[str], last_turn: int) -> NDArray[np.float64]:
    """Of each person's having each attribute, from the turns so far."""
    scores = np.full((len(people), len(ATTRIBUTES)), _DOUBT)
    for turn, person, name, score in found:
        if turn <= last_turn and person in people:
            place = people.index(person), ATTRIBUTES.index(name)
            scores[place] = min(max(scores[place], score), 1 - _DOUBT)
    odds: NDArray[np.float64] = scores / (1 - scores)
    return np.log(odds)
