"""Users' relations, fitted to their examples and stored in a model folder."""

import shutil
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from personagraph.definitions import Definitions, read_relations
from personagraph.errors import OptionError
from personagraph.extraction.fitting import ReadExample, Vector, fitted
from personagraph.extraction.manifest import SHARED_FILES, TAUGHT_VECTORS_FILE, Manifest
from personagraph.extraction.model import FactModel
from personagraph.metrics import Tally
from personagraph.relations import Relation

_FOLDS = 5


class Progress(NamedTuple):
    """How the values in a relation's examples are found, each by a vector that was fitted without its example."""

    described: Tally  # by the description alone
    taught: Tally


def teach(
    relations: Definitions, output: str | PathLike[str], *, model: str | PathLike[str] | None = None
) -> dict[str, Progress]:
    """Write a copy of `model` to `output` that finds `relations` too, and tell how well it does on each.

    A relation that `model` was taught before is kept, unless one of `relations` has its name.
    """
    base, folder = FactModel(model), Path(output).expanduser()
    if folder.is_dir() and any(folder.iterdir()) and not (folder.samefile(base.folder) and model):
        raise OptionError(
            f"{folder} is not empty. Name a new folder or, to teach the model there, pass it as --model (model=)."
        )
    new = read_relations(relations, replacing=base.taught)
    if not new:
        raise OptionError("there is no relation to teach")
    names = {relation.name for relation in new}
    vectors = {relation: vector for relation, vector in base.taught_vectors.items() if relation.name not in names}
    progress = {}
    for relation in new:
        bare = relation.without_examples
        examples = [base.read_example(example) for example in relation.examples]
        described = base.described(bare)
        vectors[bare] = fitted(described, [part for example in examples for part in example])
        progress[relation.name] = _held_out(base, bare, described, examples)
    _save(base, vectors, folder)
    return progress


def _held_out(model: FactModel, relation: Relation, described: Vector, examples: list[list[ReadExample]]) -> Progress:
    before = _tally(model.with_vectors({relation: described}), [part for example in examples for part in example])
    after = Tally()
    for fold in range(_FOLDS):
        held = [part for example in examples[fold::_FOLDS] for part in example]
        kept = [part for index, example in enumerate(examples) if index % _FOLDS != fold for part in example]
        after += _tally(model.with_vectors({relation: fitted(described, kept)}), held)
    return Progress(before, after)


def _tally(model: FactModel, examples: list[ReadExample]) -> Tally:
    tally, manifest = Tally(), model.manifest
    for window, output, values in examples:
        found = {
            frozenset(each.object)
            for each in model.own_candidates(window, output)
            if manifest.score(each.relation, each.confidence) >= manifest.min_score
        }
        right = sum(any(slots.intersection(value) for slots in found) for value in values)
        wrong = sum(all(slots.isdisjoint(value) for value in values) for slots in found)
        tally += Tally(right, wrong, len(values) - right)
    return tally


def _save(base: FactModel, vectors: Mapping[Relation, Vector], folder: Path) -> None:
    """Files move in only when all are written, the manifest last, so that a full disk leaves the folder as it was."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        for file in SHARED_FILES:
            shutil.copyfile(base.folder / file, scratch / file)
        np.save(scratch / TAUGHT_VECTORS_FILE, np.array(list(vectors.values()), np.float32))
        base.manifest.model_copy(update={"taught": tuple(vectors)}).save(scratch)
        for file in (*SHARED_FILES, TAUGHT_VECTORS_FILE, Manifest.FILE):
            (scratch / file).replace(folder / file)
