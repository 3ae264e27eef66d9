"""The parts of `personagraph evaluate` that score the people model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from personagraph.errors import InputError, needs_extra
from personagraph.extraction.parallel import usable_cores
from personagraph.extractor import Extractor
from personagraph.metrics import Tally

if TYPE_CHECKING:
    from personagraph.research.dialogue.dialogre import Split

PUBLIC_SETS = ("dialogre", "ddrel")


def on_public_set(
    name: str, folder: Path | None, data: Path | None, split: "Split", swap_names: bool, predictions: Path | None
) -> dict[str, Any]:
    from personagraph.people.model import people_model

    with needs_extra("train"):
        from personagraph.research.dialogue import evaluation
        from personagraph.research.dialogue.ddrel import read_ddrel
        from personagraph.research.dialogue.dialogre import read_dialogre
    model, threads = people_model(folder), usable_cores()
    score = evaluation.scorer_of(model)
    if name == "ddrel":
        return evaluation.on_ddrel(score, read_ddrel(data, split), predictions, threads)
    episodes = read_dialogre(data, split)
    episodes = evaluation.with_other_names(episodes) if swap_names else episodes
    logits = evaluation.read_episodes(score, episodes, conversational=True, threads=threads)
    return evaluation.on_dialogre(episodes, logits, model.manifest.fallback, predictions)


def on_sketches(paths: list[Path], folder: Path | None, min_score: float | None, dev: bool) -> dict[str, Tally]:
    from personagraph.corpus.inferred import read_sketches
    from personagraph.corpus.inferred_evaluation import findings, tallies

    if not (sketches := [each for path in paths for each in read_sketches(path) if each.is_dev or not dev]):
        raise InputError("no conversation to score")
    extractor = Extractor(infer=True, people_model=folder, min_score=min_score)
    return tallies(list(findings(extractor, sketches)), sketches)
