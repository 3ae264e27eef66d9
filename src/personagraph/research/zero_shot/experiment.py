"""One fold's run, its scores, and the means over folds."""

import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from personagraph.errors import OptionError
from personagraph.research.zero_shot import fewrel, personaext
from personagraph.research.zero_shot.reader import Reader
from personagraph.research.zero_shot.scoring import scored
from personagraph.research.zero_shot.settings import Plan
from personagraph.research.zero_shot.triplets import Fold, relations_in
from personagraph.training.loop import OnStep

Figures = dict[str, Any]

_FOLDS = {"personaext": personaext.fold, "fewrel": fewrel.fold}
_SEEN_HELD_OUT = 400  # sentences of seen relations; half choose the penalty, and half are scored
_MOST_DEV_SENTENCES = 400


class Run(NamedTuple):
    dataset: str
    unseen: int
    fold: int

    def __str__(self) -> str:
        return f"{self.dataset}-{self.unseen}-{self.fold}"

    def load(self, data: Path | None) -> Fold:
        return _FOLDS[self.dataset](data, self.unseen, self.fold)


def figures_of(run: Run, plan: Plan, data: Path | None, folder: Path, on_step: OnStep) -> Figures:
    """Train and score one fold, and write its predictions to `folder`, unless that holds its figures already."""
    file, checkpoint = folder / f"{run}.json", folder / f"{run}.pt"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        fold = run.load(data)
        chance = Random(plan.settings.seed)
        seen = chance.sample(fold.train, len(fold.train))
        held = min(_SEEN_HELD_OUT, len(seen) // 5)
        reader = Reader(fold.descriptions, plan.settings)
        reader.fit(seen[held:], plan.per_relation, checkpoint, on_step)
        dev = reader.read(chance.sample(fold.dev, min(len(fold.dev), _MOST_DEV_SENTENCES)))
        figures, predictions = scored(relations_in(fold.train), reader.read(seen[:held]), dev, reader.read(fold.test))
        lines = (json.dumps(asdict(each)) + "\n" for each in predictions)
        (folder / f"{run}.predictions.jsonl").write_text("".join(lines), "utf-8")
        file.write_text(json.dumps({"plan": asdict(plan), "figures": figures}), "utf-8")
        checkpoint.unlink()
    saved = json.loads(file.read_bytes())
    if saved["plan"] != asdict(plan):
        raise OptionError(f"{file} is from a run with other settings. Delete it, or name another folder.")
    return dict(saved["figures"])


def summary(figures: dict[Run, Figures], plan: Plan) -> Figures:
    """Under each data set's name, its mean single-triplet accuracy by the number of unseen relations."""
    means: Figures = defaultdict(dict)
    for dataset, unseen in dict.fromkeys(run[:2] for run in figures):
        folds = [each for run, each in figures.items() if run[:2] == (dataset, unseen)]
        for measure in ("accuracy", "generalized", "generalized_seen", "multi_f1"):
            if values := [each[measure] for each in folds if measure in each]:
                name = dataset if measure == "accuracy" else f"{dataset}_{measure}"
                means[name][str(unseen)] = round(fmean(values), 1)
    return {**means, "folds": {str(run): each for run, each in figures.items()}, "plan": asdict(plan)}
