"""Any scorer of pairs, measured on DialogRE or DDRel. Needs no torch."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from personagraph.corpus.dialogues import Dialogue
from personagraph.extraction.parallel import ordered_map
from personagraph.people.labels import DDREL
from personagraph.people.model import Logits, PeopleModel
from personagraph.people.relationships import kinds
from personagraph.research.dialogue.ddrel import Session, ddrel_figures
from personagraph.research.dialogue.dialogre import Episode, queries_in
from personagraph.research.dialogue.dialogre_scoring import (
    Scorer,
    best_fallback,
    conversational_f1,
    predicted,
    tally,
    turn_by_turn,
)
from personagraph.training.people.renaming import renamed

Figures = dict[str, Any]


def scorer_of(model: PeopleModel) -> Scorer:
    def score(dialogue: Dialogue) -> Logits:
        pairs = [(pair.subject, pair.object) for pair in dialogue.pairs]
        one_way = list({frozenset(pair): pair for pair in pairs}.values())
        logits = {}
        for pair, judgement in zip(one_way, model.judge(model.encode(dialogue.lines), one_way), strict=True):
            logits[pair[::-1]], logits[pair] = judgement.labels_back, judgement.labels
        return np.array([logits[pair] for pair in pairs])

    return score


def with_other_names(episodes: Iterable[Episode]) -> list[Episode]:
    chance = np.random.default_rng(0)
    return [replace(episode, dialogue=renamed(episode.dialogue, chance)) for episode in episodes]


def tuned_fallback(score: Scorer, dev: Sequence[Episode], threads: int = 1) -> tuple[float, float]:
    logits = [row for rows in ordered_map(score, (each.dialogue for each in dev), threads) for row in rows]
    return best_fallback(queries_in(dev), logits)


def read_episodes(
    score: Scorer, episodes: Sequence[Episode], conversational: bool, threads: int = 1
) -> list[Sequence[Logits | None]]:
    """Each query's logits after each turn, or after the last alone."""

    def read(episode: Episode) -> Sequence[Sequence[Logits | None]]:
        return turn_by_turn(episode, score) if conversational else [[row] for row in score(episode.dialogue)]

    return [by_turn for queries in ordered_map(read, episodes, threads) for by_turn in queries]


def on_dialogre(
    episodes: Sequence[Episode], logits: Sequence[Sequence[Logits | None]], fallback: float, file: Path | None
) -> Figures:
    """F1 and, where every turn has its logits, F1c. The last turn's predictions are written to `file`."""
    places = [(number, query) for number, episode in enumerate(episodes) for query in episode.queries]
    by_turn = [[frozenset() if row is None else predicted(row, fallback) for row in rows] for rows in logits]
    figures = tally(queries_in(episodes), [each[-1] for each in by_turn]).percentages()
    if all(len(each) == len(episodes[number].turns) for (number, _), each in zip(places, by_turn, strict=True)):
        figures["f1c"] = round(100 * conversational_f1(episodes, by_turn), 1)
    records = (
        {"dialogue": number, "x": query.subject, "y": query.object, "r": sorted(each[-1])}
        for (number, query), each in zip(places, by_turn, strict=True)
    )
    _write(records, file)
    return figures


def on_ddrel(score: Scorer, sessions: Sequence[Session], file: Path | None, threads: int = 1) -> Figures:
    logits = [rows[0] for rows in ordered_map(score, (each.dialogue for each in sessions), threads)]
    found = (DDREL[kinds(row).argmax()] for row in logits)
    _write(({"pair": each.pair, "label": label} for each, label in zip(sessions, found, strict=True)), file)
    return ddrel_figures(sessions, logits)


def _write(records: Iterable[object], file: Path | None) -> None:
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"{line}\n" for line in map(partial(json.dumps, ensure_ascii=False), records)), "utf-8")
