"""The measures of DialogRE and DDRel, name swapping, and SocAoG's sampler."""

import re
from itertools import product
from math import exp
from random import Random

import numpy as np
import pytest

from personagraph.corpus.dialogues import Dialogue, Pair
from personagraph.people.labels import DDREL, LABELS, PLACES
from personagraph.people.scenes import Line, Person
from personagraph.research.dialogue.ddrel import Session, ddrel_figures
from personagraph.research.dialogue.dialogre import Episode, Query, read_dialogre
from personagraph.research.dialogue.dialogre_scoring import best_fallback, conversational_f1, predicted, tally
from personagraph.research.dialogue.parsing import Alpha, ParseGraph
from personagraph.training.people.renaming import renamed


def logits(shares):
    row = np.full(len(LABELS), -20.0)
    for label, share in shares.items():
        row[PLACES[label]] = np.log(share / (1 - share))
    return row


def test_perfect_predictions_score_the_known_ceiling(shared):
    episodes = read_dialogre(shared / "data", "test")
    queries = [query for each in episodes for query in each.queries]
    by_turn = [[frozenset(query.triggers)] * len(each.turns) for each in episodes for query in each.queries]
    assert tally(queries, [each[-1] for each in by_turn]).f_score() == 1
    assert conversational_f1(episodes, by_turn) == pytest.approx(0.883, abs=0.001)


def test_f1c_counts_a_relation_from_its_trigger_and_a_wrong_one_from_the_arguments():
    turns = "Speaker 1: Hi", "Speaker 2: Is Ned here?", "Speaker 1: My brother? No", "Speaker 2: Oh"
    episode = Episode(turns, (Query("Speaker 1", "Ned", {"per:siblings": "brother"}, True),), Dialogue((), ()))
    right, wrong = frozenset({"per:siblings"}), frozenset({"per:boss"})
    assert conversational_f1([episode], [[wrong, right, right, right]]) == 1
    assert conversational_f1([episode], [[right, wrong, frozenset(), right]]) == pytest.approx(0.5)


def test_the_best_relation_stands_in_only_where_none_is_sure():
    assert predicted(logits({"per:boss": 0.6, "per:friends": 0.7, "per:pet": 0.4}), 0.1) == {"per:boss", "per:friends"}
    doubtful = logits({"per:boss": 0.305, "per:friends": 0.2})
    assert (predicted(doubtful, 0.3), predicted(doubtful, 0.31)) == ({"per:boss"}, set())
    queries = [Query("a", "b", {"per:boss": ""}, True), Query("a", "c", {}, True)]
    assert best_fallback(queries, [doubtful, logits({"per:pet": 0.125})])[0] == 0.13


def test_a_pair_gets_the_class_with_the_best_mean_reciprocal_rank():
    sessions = [Session("one", "siblings", None)] * 3
    guesses = [{"siblings": 0.5, "lovers": 0.4}, {"siblings": 0.5, "lovers": 0.4}, {"spouses": 0.99, "siblings": 0.1}]
    figures = ddrel_figures(sessions, list(map(logits, guesses)))
    assert figures["session_accuracy"] == {"4": 100, "6": 100, "13": 66.7, "seen": 66.7}
    assert figures["pair_accuracy"] == {"4": 100, "6": 100, "13": 100}
    assert (DDREL[0], DDREL[4], DDREL[12]) == ("child_and_parent", "lovers", "professional_contacts")


@pytest.mark.parametrize("seed", range(10))
def test_swapped_names_stay_consistent(seed):
    text = "Rachel met Dr. Zelner. RACHEL! Rach, is Zelner kind? Monica"
    pair = Pair(Person(names=("Rach",)), Person(names=("Dr. Zelner",)), {}, ("met Dr. Zelner",))
    other = renamed(Dialogue((Line(("A",), text),), (pair,), ("Rach", "Dr. Zelner")), np.random.default_rng(seed))
    pattern = r"(\w+) met Dr\. (\w+)\. (\w+)! (\w+), is \2 kind\? (\w+)"
    first, family, shouted, short, second = re.fullmatch(pattern, other.lines[0].text).groups()
    assert (shouted, len({first, short, second}), family != "Zelner") == (first.upper(), 3, True)
    assert other.pairs == (Pair(Person(names=(short,)), Person(names=(f"Dr. {family}",)), {}, (f"met Dr. {family}",)),)


def test_the_sampler_agrees_with_exact_enumeration():
    chance, edges, relations = Random(1), [(0, 1), (1, 2), (2, 0)], range(3)
    attribute_sets = [(False,), (True,)]
    norms = {two: [chance.uniform(-1.5, 1.5) for _ in relations] for two in product(attribute_sets, repeat=2)}
    alpha = Alpha({edge: [chance.uniform(-1, 1) for _ in relations] for edge in edges}, [[2.0], [-1.0], [0.3]])

    exact = {edge: np.zeros(3) for edge in edges}
    for people, values in product(product(attribute_sets, repeat=3), product(relations, repeat=3)):
        chosen = dict(zip(edges, values, strict=True))
        energy = sum(cost[0] * has[0] for cost, has in zip(alpha.attributes, people, strict=True))
        energy += sum(
            alpha.relations[i, j][each] + norms[people[i], people[j]][each] for (i, j), each in chosen.items()
        )
        for edge, value in chosen.items():
            exact[edge][value] += exp(-energy)

    sampled = ParseGraph(3, 1, lambda *two: norms[two], chance).parse(alpha, steps=100_000)
    for edge in edges:
        assert sampled[edge] == pytest.approx(exact[edge] / exact[edge].sum(), abs=0.02)
