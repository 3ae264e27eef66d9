"""DDRel (Jia et al. 2021), as dialogues, and its measures."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from personagraph.corpus.dialogues import Dialogue, Pair, targets
from personagraph.datasets import locate
from personagraph.people.labels import CLASSES, DDREL
from personagraph.people.model import Logits
from personagraph.people.relationships import by_class, kinds
from personagraph.people.scenes import Line, Person
from personagraph.research.dialogue.dialogre import Split

_UNSEEN = ("courtship", "opponents", "professional_contacts")  # DialogRE has nothing like them


class Session(NamedTuple):
    pair: str  # the same two people have several sessions
    label: str
    dialogue: Dialogue


def read_ddrel(data: Path | None, split: Split) -> list[Session]:
    sessions = []
    for row in map(json.loads, (locate("ddrel", data) / f"{split}.txt").read_text("utf-8").splitlines()):
        label, turns = DDREL[int(row["label"]) - 1], (turn.partition(":") for turn in row["context"])
        lines = tuple(Line((speaker,), text.strip()) for speaker, _, text in turns)
        pair = Pair(Person("A"), Person("B"), targets(DDREL, [label]))
        sessions.append(Session(row["pair-id"], label, Dialogue(lines, (pair,))))
    return sessions


def ddrel_figures(sessions: Sequence[Session], logits: Sequence[Logits]) -> dict[str, dict[str, float]]:
    """Accuracy and macro-F1, by session and by pair, for each number of classes."""
    figures: dict[str, dict[str, float]] = defaultdict(dict)
    by_pair = defaultdict(list)
    for place, session in enumerate(sessions):
        by_pair[session.pair].append(place)
    for count, classes in CLASSES.items():
        names = list(dict.fromkeys(classes))
        gold = np.array([names.index(classes[DDREL.index(session.label)]) for session in sessions])
        shares = np.array([list(by_class(kinds(row), count).values()) for row in logits])
        reciprocal_ranks = 1 / (1 + (-shares).argsort().argsort())
        pairs = [(gold[places[0]], reciprocal_ranks[places].mean(0).argmax()) for places in by_pair.values()]
        for level, (true, found) in {"session": (gold, shares.argmax(1)), "pair": zip(*pairs, strict=True)}.items():
            figures[f"{level}_accuracy"][str(count)] = round(100 * accuracy_score(true, found), 1)
            figures[f"{level}_macro_f1"][str(count)] = round(100 * f1_score(true, found, average="macro"), 1)
    for part, is_unseen in {"seen": False, "unseen": True}.items():
        chosen = [
            (each.label, row)
            for each, row in zip(sessions, logits, strict=True)
            if (each.label in _UNSEEN) == is_unseen
        ]
        if chosen:
            right = (DDREL[kinds(row).argmax()] == label for label, row in chosen)
            figures["session_accuracy"][part] = round(100 * fmean(right), 1)
    return dict(figures)
