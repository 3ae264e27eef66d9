"""Folds of FewRel, drawn as RelationPrompt draws them: some relations for test, five for dev, the rest to train on."""

import json
from collections import defaultdict
from pathlib import Path
from random import Random

from personagraph.datasets import locate
from personagraph.errors import OptionError
from personagraph.research.zero_shot.triplets import Fold, Sentence, Triplet, relations_in

_NAMES_FILE = "pid2name.json"
_DEV_RELATIONS = 5


def fold(data: Path | None, unseen: int, number: int) -> Fold:
    folder = locate("fewrel", data)
    properties = json.loads((folder / _NAMES_FILE).read_bytes())
    files = sorted(file for file in folder.glob("*.json") if file.name != _NAMES_FILE)
    by_property = {key: rows for file in files for key, rows in json.loads(file.read_bytes()).items()}
    triplets: dict[tuple[str, ...], set[Triplet]] = defaultdict(set)
    for key, rows in by_property.items():
        for row in rows:
            head, tail = (tuple(row[entity][2][0]) for entity in "ht")
            triplets[tuple(row["tokens"])].add(Triplet(head, tail, properties[key][0]))
    sentences = [Sentence(tokens, tuple(sorted(found))) for tokens, found in triplets.items()]
    relations = relations_in(sentences)
    if unseen + _DEV_RELATIONS >= len(relations):
        raise OptionError(f"{unseen} unseen relations of FewRel's {len(relations)} leave none to train on")
    drawn = Random(number).sample(relations, _DEV_RELATIONS + unseen)
    descriptions = dict(properties[key] for key in by_property)
    return Fold.split(sentences, drawn[:_DEV_RELATIONS], drawn[_DEV_RELATIONS:], descriptions)
