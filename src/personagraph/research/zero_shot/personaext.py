"""PersonaExt's published folds. The descriptions of its relations were written from their names alone."""

import json
from pathlib import Path
from typing import Any

from personagraph.datasets import locate
from personagraph.errors import OptionError
from personagraph.research.personaext_folds import FOLDS, ROWS
from personagraph.research.zero_shot.triplets import Fold, Sentence, Triplet
from personagraph.tables import rows


def fold(data: Path | None, unseen: int, number: int) -> Fold:
    folder = locate("personaext", data)
    parts = json.loads((folder / FOLDS).read_bytes()).get(f"unseen_{unseen}_seed_{number}")
    if not parts:
        raise OptionError(f"PersonaExt has no fold {number} with {unseen} unseen relations")
    sentences = [_sentence(json.loads(line)["triplets"]) for line in (folder / ROWS).read_bytes().splitlines()]
    descriptions = {row["relation"]: row["description"] for row in rows(__file__)}
    return Fold.split(sentences, parts["dev"], parts["test"], descriptions)


def _sentence(row: list[dict[str, Any]]) -> Sentence:
    triplets = (Triplet(tuple(each["head"]), tuple(each["tail"]), each["label"]) for each in row)
    return Sentence(tuple(row[0]["tokens"]), tuple(triplets))
