"""The file of results, to which each run adds, and the means over its folds."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from personagraph.errors import InputError, OptionError
from personagraph.research.paed.settings import Decoding, Plan, Sampler
from personagraph.research.stages import write_json

Figures = dict[str, Any]
Table = dict[str, dict[str, float]]  # for each thing that is compared, its figure on each fold

_IDENTITY = "dataset", "unseen", "fold", "sampler", "samples"
_METHODS = {Sampler.META_VAE.value: "paed", Sampler.NONE.value: "relationprompt"}
_MEASURES = "generalized", "multi_precision", "multi_recall", "multi_f1"


def read_results(file: Path, dataset: str, plan: Plan) -> Figures:
    """The `plans` and `runs` so far. A data set's runs share one plan, so that no mean mixes budgets."""
    try:
        saved = json.loads(file.read_bytes()) if file.exists() else {"plans": {}, "runs": []}
        plans, runs = dict(saved["plans"]), list(saved["runs"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{file} does not hold results of `reproduce paed`. Name another file.") from None
    if plans.setdefault(dataset, asdict(plan)) != asdict(plan):
        raise OptionError(f"{file} has {dataset} figures from other settings. Name another file after --results.")
    return {"plans": plans, "runs": runs}


def add_run(file: Path, plan: Plan, run: Figures) -> Figures:
    """Merge `run`, which has the keys of `_IDENTITY` and its figures, into `file`. Gives the new contents."""
    saved = read_results(file, run["dataset"], plan)
    runs = {_identity(each): each for each in saved["runs"]}
    runs[_identity(run)] = runs.get(_identity(run), {}) | run
    saved["runs"] = [runs[key] for key in sorted(runs)]
    tables = {name: table for name, table in _tables(saved["runs"], saved["plans"]).items() if _folds(table)}
    results = {name: _means(table) for name, table in tables.items()}
    merged = results | {"folds": {name: _folds(table) for name, table in tables.items()}} | saved
    write_json(file, merged, indent=2)
    return merged


def accuracy_by_size(results: Figures, dataset: str, unseen: int, fold: int) -> dict[int, float]:
    wanted = dataset, unseen, fold, Sampler.META_VAE
    return {run["samples"]: run["accuracy"] for run in results["runs"] if _identity(run)[:-1] == wanted}


def _identity(run: Figures) -> tuple[Any, ...]:
    return tuple(run[key] for key in _IDENTITY)


def _tables(runs: Iterable[Figures], plans: Figures) -> dict[str, Table]:
    tables: dict[str, Table] = defaultdict(lambda: defaultdict(dict))
    for run in runs:
        for table, row, figure in _cells(run, is_main_size=run["samples"] == plans[run["dataset"]]["samples"]):
            tables[table][row]["{dataset}-{unseen}-{fold}".format_map(run)] = figure
    return dict(sorted(tables.items()))


def _cells(run: Figures, is_main_size: bool) -> Iterable[tuple[str, str, float]]:
    """The paper's ablations are on PersonaExt, so those tables' names leave it out."""
    dataset, sampler, accuracy = run["dataset"], run["sampler"], run["accuracy"]
    prefix = "" if dataset == "personaext" else f"{dataset}_"
    if sampler == Sampler.META_VAE:
        yield f"{prefix}sizes", str(run["samples"]), accuracy
    if not is_main_size:
        return
    yield f"{prefix}samplers", sampler, accuracy
    if method := _METHODS.get(sampler):
        yield dataset, method, accuracy
        yield f"{dataset}_unseen_{run['unseen']}", method, accuracy
        yield from ((f"{dataset}_{name}", method, run[name]) for name in _MEASURES if name in run)
    if sampler == Sampler.META_VAE:
        by_decoding = run | {Decoding.GREEDY: accuracy}
        yield from ((f"{prefix}decoding", each.value, by_decoding[each]) for each in Decoding if each in by_decoding)


def _folds(table: Table) -> list[str]:
    """Folds differ far more than methods do, so only those on which all were run count."""
    return sorted(set.intersection(*map(set, table.values())))


def _means(table: Table) -> dict[str, float]:
    return {row: round(fmean(figures[fold] for fold in _folds(table)), 2) for row, figures in table.items()}
