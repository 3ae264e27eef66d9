"""A fold's readings to its predictions and figures. What needs tuning is chosen on the dev relations."""

from dataclasses import dataclass
from statistics import harmonic_mean

from personagraph.research.zero_shot.reader import Reading
from personagraph.research.zero_shot.triplets import Sentence, Triplet, relations_in, single_accuracy, triplet_tally

_PENALTIES = [halves / 2 for halves in range(17)]
_THRESHOLDS = [0.5**halvings for halvings in range(1, 13)]


@dataclass(frozen=True)
class Prediction:
    tokens: tuple[str, ...]
    gold: tuple[Triplet, ...]
    single: Triplet  # the best, among the test relations
    generalized: Triplet  # the best, among the seen and the test relations
    multi: list[Triplet]  # all above the threshold, among the test relations


def scored(
    seen: list[str], held_out: list[Reading], dev: list[Reading], test: list[Reading]
) -> tuple[dict[str, float], list[Prediction]]:
    """`held_out` are sentences of the `seen` relations. Half choose the penalty; the rest show what it costs them."""
    penalty, threshold = _penalty(seen, held_out[::2], dev), _threshold(dev)
    unseen = _allowed(test)
    both = dict.fromkeys(seen, penalty) | unseen
    found = [reading.triplets(unseen) for reading in test]
    predictions = [
        Prediction(*reading.sentence, triplets[0][0], reading.triplets(both)[0][0], _above(triplets, threshold))
        for reading, triplets in zip(test, found, strict=True)
    ]
    answers = [(Sentence(each.tokens, each.gold), each) for each in predictions]
    shares = {
        "accuracy": single_accuracy((sentence, each.single) for sentence, each in answers),
        "generalized": single_accuracy((sentence, each.generalized) for sentence, each in answers),
        "generalized_seen": _accuracy(held_out[1::2], both),
    }
    several = [(sentence, each.multi) for sentence, each in answers if len(sentence.triplets) > 1]
    if several:
        shares["multi_f1"] = triplet_tally(several).f_score()
    counts = {"sentences": len(test), "multi_sentences": len(several), "penalty": penalty, "threshold": threshold}
    return {name: round(100 * share, 2) for name, share in shares.items()} | counts, predictions


def _penalty(seen: list[str], held_out: list[Reading], dev: list[Reading]) -> float:
    """What the logits of seen relations lose, since a model favours them. Seen and unseen accuracy count alike."""

    def balance(penalty: float) -> float:
        allowed = dict.fromkeys(seen, penalty) | _allowed(dev)
        return harmonic_mean([_accuracy(held_out, allowed), _accuracy(dev, allowed)])

    return max(_PENALTIES, key=balance)


def _threshold(dev: list[Reading]) -> float:
    allowed = _allowed(dev)
    found = [(reading.sentence, reading.triplets(allowed)) for reading in dev]

    def f1(least: float) -> float:
        return triplet_tally((sentence, _above(triplets, least)) for sentence, triplets in found).f_score()

    return max(_THRESHOLDS, key=f1)


def _allowed(readings: list[Reading]) -> dict[str, float]:
    return dict.fromkeys(relations_in(reading.sentence for reading in readings), 0.0)


def _accuracy(readings: list[Reading], allowed: dict[str, float]) -> float:
    return single_accuracy((reading.sentence, reading.triplets(allowed)[0][0]) for reading in readings)


def _above(triplets: list[tuple[Triplet, float]], threshold: float) -> list[Triplet]:
    return [triplet for triplet, score in triplets if score >= threshold]
