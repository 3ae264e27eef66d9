"""A teacher's answers, as targets for a smaller model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from personagraph.corpus.dialogues import Dialogue, Pair
from personagraph.extraction.parallel import ordered_map, usable_cores
from personagraph.people.labels import DIALOGRE, outputs
from personagraph.people.model import Logits
from personagraph.people.scenes import Person
from personagraph.research.dialogue.dialogre_scoring import Scorer, probabilities
from personagraph.research.dialogue.mixture import drawn

_NEW_PAIRS = 4  # for each dialogue


def taught(dialogues: Sequence[Dialogue], teacher: Scorer, seed: int) -> list[Dialogue]:
    """Each dialogue, with its labels softened and with more pairs, made by crossing those that DialogRE lists."""
    chance = np.random.default_rng(seed)
    widened = [_widened(dialogue, chance) for dialogue in dialogues]
    answers = ordered_map(teacher, widened, usable_cores())
    return [
        replace(dialogue, pairs=tuple(map(_softened, dialogue.pairs, probabilities(logits[:, outputs(DIALOGRE)]))))
        for dialogue, logits in zip(widened, answers, strict=True)
    ]


def _widened(dialogue: Dialogue, chance: np.random.Generator) -> Dialogue:
    listed = [(pair.subject, pair.object) for pair in dialogue.pairs]
    speakers = (Person(speaker) for line in dialogue.lines for speaker in line.speakers)
    subjects, objects = (
        dict.fromkeys([*speakers, *(each for each, _ in listed)]),
        dict.fromkeys(each for _, each in listed),
    )
    others = [two for two in product(subjects, objects) if two[0] != two[1] and {two, two[::-1]}.isdisjoint(listed)]
    new = (Pair(one, other, {}) for one, other in drawn(others, _NEW_PAIRS, chance))
    return replace(dialogue, pairs=(*dialogue.pairs, *new))


def _softened(pair: Pair, answer: Logits) -> Pair:
    """Halfway between a label and the teacher's answer, or that answer where there is no label."""
    soft = {
        label: (pair.targets.get(label, each) + each) / 2 for label, each in zip(DIALOGRE, answer.tolist(), strict=True)
    }
    return pair._replace(targets={**pair.targets, **soft})
