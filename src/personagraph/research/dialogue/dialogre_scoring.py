"""DialogRE's two measures: F1, and the conversational F1c."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from statistics import fmean, harmonic_mean

import numpy as np

from personagraph.corpus.dialogues import Dialogue
from personagraph.metrics import Tally
from personagraph.people.labels import DIALOGRE, outputs
from personagraph.people.model import Logits
from personagraph.research.dialogue.dialogre import Episode, Query

Scorer = Callable[[Dialogue], Logits]  # for each of the dialogue's pairs, the logit of each label
Prediction = frozenset[str]

_SURE = 0.5
_FALLBACKS = [percent / 100 for percent in range(51)]


def probabilities(logits: Logits) -> Logits:
    sigmoid: Logits = (1 + np.tanh(logits / 2)) / 2
    return sigmoid


def predicted(logits: Logits, fallback: float) -> Prediction:
    """Every relation above a half; if there is none, the best if it is above `fallback`, which is the paper's T2."""
    own = probabilities(logits[outputs(DIALOGRE)])
    places = np.flatnonzero(own > _SURE) if own.max() > _SURE else [own.argmax()] * int(own.max() > fallback)
    return frozenset(DIALOGRE[place] for place in places)


def tally(queries: Sequence[Query], predictions: Sequence[Prediction], only: Set[str] = frozenset(DIALOGRE)) -> Tally:
    tallies = (
        _tally(query.triggers.keys() & only, found & only) for query, found in zip(queries, predictions, strict=True)
    )
    return sum(tallies, Tally())


def best_fallback(queries: Sequence[Query], logits: Sequence[Logits]) -> tuple[float, float]:
    """T2, and the F1 that it gives."""
    tallies = {each: tally(queries, [predicted(row, each) for row in logits]) for each in _FALLBACKS}
    best = max(tallies, key=lambda each: tallies[each].f_score())
    return best, tallies[best].percentages()["f1"]


def turn_by_turn(episode: Episode, score: Scorer) -> list[list[Logits | None]]:
    """Each query's logits after each turn. None, and nothing is computed, while they would not count."""
    dialogue, firsts = episode.dialogue, [_first_counted(query, episode.turns) for query in episode.queries]
    logits: list[list[Logits | None]] = [[None] * len(episode.turns) for _ in firsts]
    for turn in range(min(firsts), len(episode.turns)):
        due = [place for place, first in enumerate(firsts) if first <= turn]
        so_far = replace(dialogue, lines=dialogue.lines[: turn + 1], pairs=tuple(dialogue.pairs[each] for each in due))
        for place, row in zip(due, score(so_far), strict=True):
            logits[place][turn] = row
    return logits


def conversational_f1(episodes: Sequence[Episode], predictions: Sequence[Sequence[Prediction]]) -> float:
    """F1c, from each query's prediction after each turn."""
    queries = [(query, episode.turns) for episode in episodes for query in episode.queries]
    tallies = [_over_turns(*query, by_turn) for query, by_turn in zip(queries, predictions, strict=True)]
    precision = fmean(each.precision if each.right + each.wrong else 1 for each in tallies)
    return harmonic_mean([precision, fmean(each.recall for each in tallies)])


def _over_turns(query: Query, turns: Sequence[str], predictions: Sequence[Prediction]) -> Tally:
    total = Tally()
    shown_at = {relation: _first_with(trigger, turns) for relation, trigger in query.triggers.items()}
    for turn in range(_first_counted(query, turns), len(turns)):
        not_yet = {relation for relation, first in shown_at.items() if first > turn}
        total += _tally(set(query.triggers) - not_yet, predictions[turn] - not_yet)
    return total


def _first_counted(query: Query, turns: Sequence[str]) -> int:
    return max(_first_with(query.subject, turns), _first_with(query.object, turns))


def _first_with(phrase: str, turns: Sequence[str]) -> int:
    """At the last turn everything counts."""
    return next(
        (place for place, turn in enumerate(turns) if phrase and phrase.lower() in turn.lower()), len(turns) - 1
    )


def _tally(gold: set[str], found: Prediction) -> Tally:
    return Tally(len(gold & found), len(found - gold), len(gold - found))
