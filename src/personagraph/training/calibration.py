"""Scores that mean what they say, the default threshold and the gate's, all from dev data."""

from random import Random

from sklearn.linear_model import LogisticRegression

from personagraph.corpus.evaluation import Reading, agrees, judge, tally
from personagraph.corpus.labelled import Example, for_built_in, for_own
from personagraph.extraction.manifest import Calibration, Manifest, features
from personagraph.extraction.model import FactModel

_OTHER_RELATIONS = 15
_LEAST_OF_EACH_OUTCOME = 20
_THRESHOLDS = [percent / 100 for percent in range(30, 95, 5)]
_RECALL_WEIGHT = 0.8  # a wrong fact costs about one and a half times what a missed one does
_RIGHT_FOR_EACH_STOPPED = 200  # statements


def dev_examples(dev: list[Example]) -> list[Example]:
    """The turns to calibrate on. Users' relations meet company and ordinary talk there, as they will in use."""
    built_in, own = for_built_in(dev), for_own(dev)
    relations = list({relation.name: relation for each in own for relation in each.own}.values())
    chance = Random(0)
    ordinary = [each._replace(labels=[]) for each in chance.sample(built_in, min(len(built_in), len(own)))]

    def in_company(example: Example) -> Example:
        others = chance.sample(relations, min(len(relations), _OTHER_RELATIONS))
        return example._replace(own=tuple({each.name: each for each in (*others, *example.own)}.values()))

    return built_in + [in_company(each) for each in own + ordinary]


def calibrate(readings: list[Reading]) -> Calibration:
    guesses = [
        (features(confidence), any(agrees(guess, label) for label in example.labels))
        for example, found in readings
        for guess, confidence in found
    ]
    outcomes = [right for _, right in guesses]
    if min(outcomes.count(True), outcomes.count(False)) < _LEAST_OF_EACH_OUTCOME:
        return Calibration()
    regression = LogisticRegression(max_iter=1000).fit([row for row, _ in guesses], outcomes)
    return Calibration(weights=regression.coef_[0].tolist(), bias=regression.intercept_[0])


def best_threshold(readings: list[Reading], manifest: Manifest) -> float:
    def worth(threshold: float) -> float:
        return tally(judge(reading, manifest, threshold) for reading in readings).f_score(_RECALL_WEIGHT)

    return max(reversed(_THRESHOLDS), key=worth)


def highest_gate(model: FactModel, readings: list[Reading], manifest: Manifest) -> float:
    """The gate's threshold that stops at most its share of the right statements. With too few to tell, it is open."""
    verdicts = (judge(reading, manifest, manifest.min_score) for reading in readings)
    gates = sorted(
        gate for each in verdicts if each.right for gate in [model.gate(each.example.exchange)] * len(each.right)
    )
    stopped = len(gates) // _RIGHT_FOR_EACH_STOPPED
    return gates[stopped - 1] if stopped else 0.0
