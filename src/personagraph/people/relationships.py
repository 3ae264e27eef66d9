"""The kind of relationship between two speakers, in DDRel's classes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from personagraph.conversation import Conversation
from personagraph.errors import InputError, OptionError
from personagraph.extraction.parallel import ordered_map
from personagraph.people.clues import lines_of
from personagraph.people.excerpts import Excerpt, excerpts
from personagraph.people.labels import CLASSES, DDREL, outputs
from personagraph.people.model import Logits, PeopleModel
from personagraph.people.scenes import Person
from personagraph.words import goes_by

_SPEAKERS_LISTED = 10


def relationship(
    model: PeopleModel, conversations: Sequence[Conversation], names: tuple[str, str], classes: int, threads: int
) -> dict[str, float]:
    """The mean over the excerpts in which both speak, the likeliest class first."""
    if classes not in CLASSES:
        raise OptionError(f"classes must be 4, 6 or 13, not {classes!r}")
    speakers = dict.fromkeys(turn.speaker for each in conversations for turn in each.turns if turn.role == "person")
    one, other = (_speaker(name, list(speakers)) for name in names)
    if one == other:
        raise OptionError(f"{names[0]!r} and {names[1]!r} are the same speaker. Name two.")

    def read(excerpt: Excerpt) -> Logits:
        [judgement] = model.judge(model.encode(lines_of(excerpt)), [(Person(one), Person(other))])
        return kinds(judgement.labels)

    cut = (excerpt for each in conversations for excerpt in excerpts(each.turns))
    shared = [each for each in cut if {one, other} <= {piece.turn.speaker for piece in each.pieces}]
    if not shared:
        raise InputError(f"{one!r} and {other!r} never speak near each other, so nothing shows their relationship")
    sums = by_class(np.mean(list(ordered_map(read, shared, threads)), 0), classes)
    return dict(sorted(sums.items(), key=lambda item: -item[1]))


def kinds(logits: Logits) -> Logits:
    """A pair's probability of each of the 13 kinds, given that it is of one."""
    odds = np.exp(logits[outputs(DDREL)].astype(float))
    probabilities: Logits = odds / odds.sum()
    return probabilities


def by_class(probabilities: Logits, count: int) -> dict[str, float]:
    """The 13 kinds' probabilities, summed into `count` classes."""
    sums: dict[str, float] = defaultdict(float)
    for name, probability in zip(CLASSES[count], probabilities.tolist(), strict=True):
        sums[name] += probability
    return dict(sums)


def _speaker(name: str, speakers: list[str]) -> str:
    matches = [name] if name in speakers else [each for each in speakers if goes_by(each, name)]
    if len(matches) != 1:
        listed = ", ".join(map(repr, (matches or speakers)[:_SPEAKERS_LISTED]))
        raise InputError(
            f"{name!r} is {'more than one speaker' if matches else 'not a speaker'}. Choose from: {listed}"
        )
    return matches[0]
