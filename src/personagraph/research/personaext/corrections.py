"""Corrected labels, and the vote between them and the old ones (section 3.2)."""

import re
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from personagraph.datasets.persona_chat import BLANK, Attribute, Labels, Line, labels_of, plain
from personagraph.errors import InputError
from personagraph.research.personaext.sheets import TRIPLET_COLUMNS, kappa, read_sheet, write_sheet

_VAGUE_RELATIONS = frozenset({"other", "have", "like", "like_general", "dislike", BLANK})
_NEGATION = re.compile(r"\b(?:no|not|never|none|nothing|cannot|without|zero|0)\b|n['’]t\b", re.IGNORECASE)
_JUDGES = "first", "second"


def needs_correction(persona: Line) -> bool:
    """Step 1: it has a negation or a zero, or its relation says too little."""
    texts = persona.text, *(triplet.object for triplet in persona.triplets)
    relations = {triplet.relation for triplet in persona.triplets} or {BLANK}
    return any(map(_NEGATION.search, texts)) or not relations.isdisjoint(_VAGUE_RELATIONS)


def write_doubtful(folder: Path, personas: Iterable[Line]) -> Path:
    """Write a table of corrections with the old labels in it."""
    doubtful = {line.text: line.triplets or [(BLANK,) * 3] for line in personas if needs_correction(line)}
    rows = [(text, *each) for text, triplets in doubtful.items() for each in triplets]
    return write_sheet(folder, "to-correct", TRIPLET_COLUMNS, rows)


def read_corrections(file: Path) -> Labels:
    return labels_of((text, Attribute(*triplet)) for text, *triplet in read_sheet(file, TRIPLET_COLUMNS, {}))


def voted(corrections: Labels, file: Path) -> tuple[Labels, dict[str, Any]]:
    """The corrections that at least one of two judges prefers to the old label, and the figures of the vote."""
    rows = read_sheet(file, ("sentence", *_JUDGES), dict.fromkeys(_JUDGES, ("new", "old")))
    votes = {plain(sentence): cast for sentence, *cast in rows}
    if not corrections:
        raise InputError("there are no corrections to vote on. Name them with --corrections.")
    if missing := corrections.keys() - votes.keys():
        raise InputError(f"{file} has no vote on {len(missing):,} corrected sentences, such as {min(missing)!r}")
    ballots = [votes[sentence] for sentence in corrections]
    return {sentence: triplets for sentence, triplets in corrections.items() if "new" in votes[sentence]}, {
        "supported_by_both": round(100 * fmean("old" not in ballot for ballot in ballots), 1),
        "supported_by_either": round(100 * fmean("new" in ballot for ballot in ballots), 1),
        "kappa": kappa(*zip(*ballots, strict=True)),
    }
