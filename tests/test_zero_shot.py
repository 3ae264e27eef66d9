"""reproduce zero-shot, with a tiny encoder on a made-up data set, and the paper's scoring."""

import json
from itertools import product

import pytest

from personagraph.research.zero_shot import fewrel, personaext
from personagraph.research.zero_shot.triplets import Sentence, Triplet, relations_in, single_accuracy, triplet_tally

THINGS = "leeds oslo paris lima rome cairo delhi perth".split()
OPENINGS = ["", "hello", "hello and", "hello hello", "and"]
FOLD = {"dev": ["like_food", "like_drink"], "test": ["have_pet"]}


def row(relation, opening, thing):
    tokens = f"{opening} i live in {thing}".split()
    return {"triplets": [{"tokens": tokens, "head": [tokens.index("i")], "tail": [len(tokens) - 1], "label": relation}]}


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "personaext").mkdir()
    rows = product(["own", "diet", *FOLD["dev"], *FOLD["test"]], OPENINGS, THINGS)
    (folder / "rows.jsonl").write_text("\n".join(json.dumps(row(*each)) for each in rows))
    (folder / "folds.json").write_text(json.dumps({"unseen_1_seed_0": FOLD}))
    return tmp_path


def test_a_run_finds_an_unseen_relations_spans_and_can_be_scored_again(run, encoder, data):
    options = "--dataset personaext --unseen 1 --fold 0 --learning-rate 0.002 --frozen-layers 0".split()
    command = "reproduce", "zero-shot", "--data", data, "-o", data / "out", "--encoder", encoder, *options
    figures = json.loads(run(*command, "--epochs", "30", "--results", data / "results.json").stdout)
    assert figures == json.loads((data / "results.json").read_text())
    assert figures["personaext"] == {"1": 100}
    lines = (data / "out" / "personaext-1-0.predictions.jsonl").read_text().splitlines()
    predictions = [json.loads(line) for line in lines]
    assert [each["single"] for each in predictions] == [each["gold"][0] for each in predictions]
    generalized = [each["generalized"] == each["gold"][0] for each in predictions]
    assert figures["personaext_generalized"] == {"1": round(100 * sum(generalized) / 40, 1)}
    assert "other settings" in run(*command, "--epochs", "31", status=1).stderr


def test_a_string_stands_at_its_first_occurrence_or_word_by_word():
    sentence = Sentence(tuple("i like red and i have a red car".split()), ())
    assert sentence.positions("i") == (0,)
    assert sentence.positions("red car") == (7, 8)
    assert sentence.positions("car red bus") == (8, 2)


def test_head_tail_and_relation_must_all_match():
    gold, second = Triplet((0,), (2, 3), "own"), Triplet((0,), (5,), "diet")
    one, two = Sentence((), (gold,)), Sentence((), (gold, second))
    near = [gold._replace(head=(1,)), gold._replace(tail=(3,)), gold._replace(relation="diet")]
    assert single_accuracy([(two, gold), *((one, each) for each in [gold, *near])]) == 0.25
    assert triplet_tally([(two, [gold, *near]), (two, [])]).percentages() == {"precision": 25, "recall": 25, "f1": 25}


@pytest.mark.parametrize("dataset", [personaext, fewrel])
def test_the_parts_of_a_public_fold_share_no_relation(shared, dataset):
    fold = dataset.fold(shared / "data", 10, 0)
    train, dev, test = map(relations_in, (fold.train, fold.dev, fold.test))
    assert (len(dev), len(test)) == (5, 10)
    assert len({*train, *dev, *test}) == len(train) + 15
    assert {*train, *dev, *test} <= fold.descriptions.keys()
