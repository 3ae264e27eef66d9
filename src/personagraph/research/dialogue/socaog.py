"""SocAoG (Qiu et al. 2021): relations and attributes are parsed together, a turn at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from matplotlib.figure import Figure
from numpy.typing import NDArray

from personagraph.extractor import Extractor
from personagraph.people.labels import DIALOGRE, LABELS, outputs
from personagraph.people.model import Logits
from personagraph.research.dialogue.attributes import ATTRIBUTES, Mention, log_odds, mentions
from personagraph.research.dialogue.bench import Bench
from personagraph.research.dialogue.dialogre import Episode, Split, queries_in
from personagraph.research.dialogue.dialogre_scoring import best_fallback, predicted, probabilities, tally
from personagraph.research.dialogue.evaluation import Figures, on_dialogre, read_episodes
from personagraph.research.dialogue.norms import AnnotatedGraph, SocialNorms, contrasted
from personagraph.research.dialogue.parsing import Alpha, Attributes, Edge, Norms, ParseGraph
from personagraph.research.stages import cached, stage_file
from personagraph.training.loop import fit

ByTurn = Sequence[Logits | None]

_RELATIONS = len(DIALOGRE) + 1  # and "none"
_NORMS_EPOCHS = 5


class Society(NamedTuple):
    """A dialogue's arguments as a graph, with what the two models have read in it."""

    people: list[str]
    edges: list[Edge]  # one for each query
    logits: list[ByTurn]  # the ranker's, for each query; the last is for the last turn
    mentions: list[Mention]
    turns: int


def compare(bench: Bench) -> Figures:
    """The whole model, and the reduced one, in which attributes have no bearing."""
    train = _societies(bench, "train", bench.train, conversational=False)
    dev = _societies(bench, "dev", bench.dev, bench.plan.conversational)  # so that T2 suits the way test is parsed
    test = _societies(bench, "test", bench.test, bench.plan.conversational)
    norms = SocialNorms(len(ATTRIBUTES), _RELATIONS)
    settings = replace(bench.plan.second_stage, learning_rate=1e-2, new_weights_rate=1, batch_tokens=64)
    graphs = list(map(_annotated, train, bench.train))
    fit(norms, [graphs] * _NORMS_EPOCHS, contrasted, settings, bench.checkpoint("norms"), bench.listener.on_step)
    figures = {}
    for name, own_norms in {"reduced": _no_norms, "socaog": norms.for_parsing()}.items():
        chance = Random(bench.plan.seed)
        on_dev, on_test = ([row for each in part for row in _parsed(each, own_norms, chance)] for part in (dev, test))
        fallback, dev_f1 = best_fallback(queries_in(bench.dev), _last(on_dev))
        figures[name] = on_dialogre(bench.test, on_test, fallback, bench.predictions(name)) | {"dev_f1": dev_f1}
        figures[name]["by_relation"] = _by_relation(bench.test, _last(on_test), fallback)
    _draw_belief(bench.test, on_test, bench.folder / "belief.png")
    return figures


def _no_norms(_subject: Attributes, _object: Attributes) -> list[float]:
    """Attributes are still sampled, so that both forms give the relations as many moves."""
    return [0.0] * _RELATIONS


def _societies(bench: Bench, split: Split, episodes: Sequence[Episode], conversational: bool) -> list[Society]:
    logits, extractor = iter(read_episodes(bench.ranker.logits, episodes, conversational)), Extractor()
    bench.listener.on_stage(f"attributes of {split}")
    file = stage_file(bench.folder, "attributes.json", [each.turns for each in episodes])
    found = cached(file, lambda: [mentions(each.dialogue, extractor) for each in episodes])
    societies = []
    for episode, own in zip(episodes, found, strict=True):
        people = list(dict.fromkeys(side for query in episode.queries for side in (query.subject, query.object)))
        edges = [(people.index(query.subject), people.index(query.object)) for query in episode.queries]
        societies.append(Society(people, edges, [next(logits) for _ in edges], own, len(episode.turns)))
    return societies


def _alpha(logits: Logits) -> list[float]:
    """Energies need no normalising. "None" has the logit 0, as in the ranker's loss."""
    return [*(-logits[outputs(DIALOGRE)]).tolist(), 0.0]


def _annotated(society: Society, episode: Episode) -> AnnotatedGraph:
    attributes = torch.tensor(log_odds(society.mentions, society.people, society.turns) > 0)
    relations = [min(map(DIALOGRE.index, query.triggers), default=len(DIALOGRE)) for query in episode.queries]
    subjects, objects = attributes[torch.tensor(society.edges).T]
    return AnnotatedGraph(
        subjects, objects, torch.tensor(list(map(_alpha, _last(society.logits)))), torch.tensor(relations)
    )


def _parsed(society: Society, norms: Norms, chance: Random) -> Iterator[ByTurn]:
    """Each query's belief after each turn that the ranker has read, as logits."""
    graph = ParseGraph(len(society.people), len(ATTRIBUTES), norms, chance)
    beliefs = []
    for turn, rows in enumerate(zip(*society.logits, strict=True), society.turns - len(society.logits[0])):
        due = {edge: _alpha(row) for edge, row in zip(society.edges, rows, strict=True) if row is not None}
        attributes = -log_odds(society.mentions, society.people, turn)
        beliefs.append(graph.parse(Alpha(due, attributes.tolist())) if due else {})
    for edge in society.edges:
        yield [_as_logits(belief[edge]) if edge in belief else None for belief in beliefs]


def _as_logits(shares: NDArray[np.float64]) -> Logits:
    all_shares = np.zeros(len(LABELS), np.float32)
    all_shares[outputs(DIALOGRE)] = shares[:-1]
    return np.log((all_shares + 1e-9) / (1 - all_shares + 1e-9))


def _last(queries: Sequence[ByTurn]) -> list[Logits]:
    return [row for *_, row in queries if row is not None]


def _by_relation(episodes: Sequence[Episode], logits: Sequence[Logits], fallback: float) -> dict[str, float]:
    queries, found = queries_in(episodes), [predicted(row, fallback) for row in logits]
    tallies = {relation: tally(queries, found, only={relation}) for relation in DIALOGRE}
    return {relation: each.percentages()["f1"] for relation, each in tallies.items() if each.right + each.missed}


def _draw_belief(episodes: Sequence[Episode], beliefs: Sequence[ByTurn], file: Path) -> None:
    """The three relations that the belief most visits, for the first query that has a trigger and the most turns."""
    queries = queries_in(episodes)
    read = [{turn: row for turn, row in enumerate(each, 1) if row is not None} for each in beliefs]
    query, rows = max(zip(queries, read, strict=True), key=lambda each: (any(each[0].triggers.values()), len(each[1])))
    shares = probabilities(np.array(list(rows.values()))[:, outputs(DIALOGRE)])
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    for place in shares.max(0).argsort()[:-4:-1]:
        axes.plot(list(rows), shares[:, place], marker=".", label=DIALOGRE[place])
    axes.set(xlabel="Turn", ylabel="Belief", title=f"{query.subject}, {query.object}: {', '.join(query.triggers)}")
    axes.legend()
    figure.savefig(file, dpi=100)
