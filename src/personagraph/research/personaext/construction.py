"""The whole construction, with intersection beside union."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch

from personagraph.datasets.persona_chat import Dialogue, Labels, Line, labels_of, plain
from personagraph.metrics import Tally
from personagraph.research.batching import chunks
from personagraph.research.fine_tuning import train
from personagraph.research.personaext import judging
from personagraph.research.personaext.assignment import STRATEGIES, Strategy, assigned, candidate_pairs
from personagraph.research.personaext.corpus import write_corpus
from personagraph.research.personaext.corrections import write_doubtful
from personagraph.research.personaext.entailment import EntailmentModel
from personagraph.research.personaext.pairs import Examples, Pair, examples
from personagraph.research.personaext.settings import Plan
from personagraph.research.personaext.stemming import grounded
from personagraph.research.personaext.tfidf import TfidfClassifier
from personagraph.research.stages import Listener, cached, stage_file

Figures = dict[str, Any]
Verdicts = dict[Pair, tuple[bool, bool]]  # of the entailment model, and of TF-IDF

_PAIRS_IN_A_FILE = 8192


def construct(
    dialogues: list[Dialogue],
    known: Labels,
    corrections: Labels,
    judges: Sequence[Path],
    plan: Plan,
    folder: Path,
    listener: Listener,
) -> Figures:
    """Write a corpus for each strategy, and the sheets. `known` has triplets for utterances that have none yet."""
    lines = [line for dialogue in dialogues for part in dialogue for line in part]
    labels = {**known, **labels_of((line.text, triplet) for line in lines for triplet in line.triplets)}
    utterances = [plain(line.text) for dialogue in dialogues for line in dialogue.utterances]
    taught, held_out = examples(labels, utterances, plan.pairs, plan.seed)

    def with_known(line: Line) -> Line:
        return line._replace(triplets=line.triplets or known.get(plain(line.text), ()))

    chosen = [each.with_utterances(with_known).relabelled(corrections) for each in dialogues[: plan.dialogues]]
    pairs = list(dict.fromkeys([*(pair for pair, _ in held_out), *candidate_pairs(chosen)]))
    by_tfidf = TfidfClassifier(taught, [*labels, *utterances]).entails(pairs)
    by_model = _entailment_verdicts(taught, pairs, plan, folder / "stages", listener)
    verdicts = dict(zip(pairs, zip(by_model, by_tfidf, strict=True), strict=True))

    figures: Figures = {"classifiers": _classifier_scores(held_out, verdicts), "unassigned": _coverage(chosen)}
    samples = {}
    for name, agree in STRATEGIES.items():
        entailing = {pair for pair, both in verdicts.items() if agree(both)}
        labelled = [assigned(dialogue, entailing) for dialogue in chosen]
        stemmed = [dialogue.with_utterances(grounded) for dialogue in labelled]
        left_out = write_corpus(folder / f"{name}.txt", stemmed)
        figures[name] = {"assigned": _coverage(labelled), "stemmed": _coverage(stemmed), "not_in_corpus": left_out}
        samples[name] = judging.sample(stemmed, plan.seed)
    to_correct = write_doubtful(folder, (line for dialogue in dialogues for line in dialogue.personas))
    listener.on_stage(f"Sheets to fill in: {to_correct} and {judging.write_blind_sheet(folder, samples)}")
    if judges:
        figures["judged"] = judging.judged(samples, judges)
    used = corrections.keys() & {plain(line.text) for line in lines}
    return figures | {"corrections": {"used": len(used), "unused": len(corrections) - len(used)}}


def _entailment_verdicts(
    taught: Examples, pairs: list[Pair], plan: Plan, folder: Path, listener: Listener
) -> list[bool]:
    file = stage_file(folder, "entailment.pt", taught, plan.encoder, plan.schedule, plan.seed)

    @cache
    def model() -> EntailmentModel:
        listener.on_stage("Entailment model")
        torch.manual_seed(plan.seed)
        network = EntailmentModel(plan.encoder)
        items = [network.encode(*each) for each in taught]
        train(network, lambda _: items, plan.schedule, plan.seed, file, listener.on_step)
        return network

    def entails(some: Sequence[Pair]) -> list[bool]:
        return model().entails(some)

    verdicts: list[bool] = []
    for some in chunks(pairs, _PAIRS_IN_A_FILE):
        verdicts += cached(stage_file(folder, "verdicts.json", file.name, some), partial(entails, some))
        listener.on_stage(f"{len(verdicts):,} of {len(pairs):,} pairs classified")
    return verdicts


def _classifier_scores(held_out: Examples, verdicts: Verdicts) -> Figures:
    alone: dict[str, Strategy] = {"entailment": itemgetter(0), "tfidf": itemgetter(1)}
    figures = {}
    for name, decide in (alone | STRATEGIES).items():
        counts = Counter((decide(verdicts[pair]), entails) for pair, entails in held_out)
        figures[name] = Tally(counts[True, True], counts[True, False], counts[False, True]).percentages()
    return figures


def _coverage(dialogues: list[Dialogue]) -> Figures:
    counts = [len(line.triplets) for dialogue in dialogues for line in dialogue.utterances]
    return {"coverage": round(100 * sum(map(bool, counts)) / len(counts), 1), "triplets": sum(counts)}
