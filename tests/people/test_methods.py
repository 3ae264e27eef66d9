"""The published methods and the people model's training, end to end on a tiny encoder and made-up data."""

import json
from itertools import product

import pytest
from typer.testing import CliRunner

from personagraph import Extractor
from personagraph.cli import app

# The tiny encoder knows these words. Each stands for one relation.
RELATIONS = {"nurse": "per:siblings", "baker": "per:spouse", "pilot": "per:friends", "chef": "unanswerable"}
KINDS = {"nurse": 3, "baker": 4, "pilot": 7, "chef": 12}
TOWNS = ["leeds", "oslo", "paris", "lima", "rome", "cairo"]


def episode(word, town):
    turns = ["Speaker 1: hello", f"Speaker 2: i live in {town}", f"Speaker 1: {word} and", "Speaker 2: hello"]
    query = {"x": "Speaker 1", "y": "Speaker 2", "x_type": "PER", "y_type": "PER"}
    return [turns, [query | {"r": [RELATIONS[word]], "t": [word * (word != "chef")]}]]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in "dialogre", "ddrel":
        (folder / name).mkdir()
    (folder / "dialogre/license.txt").touch()
    # Dev is the test set, as a threshold from four other pairs would be chance.
    for split, towns in {"train": TOWNS[:3], "dev": TOWNS[5:], "test": TOWNS[5:]}.items():
        cases = list(product(RELATIONS, towns))
        (folder / f"dialogre/{split}.json").write_text(json.dumps([episode(*each) for each in cases]))
        sessions = (
            {"pair-id": word, "label": KINDS[word], "context": [f"A: {word}", f"B: {town}"]} for word, town in cases
        )
        (folder / f"ddrel/{split}.txt").write_text("\n".join(map(json.dumps, sessions)))
    return folder


def invoke(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("methods")


@pytest.fixture(scope="module")
def reproduce(data, encoder, folder):
    def reproduce(method, epochs=8):
        budget = "--ranker-epochs", 80, "--epochs", epochs
        return invoke("reproduce", method, "--data", data, "--encoder", encoder, "-o", folder, *budget)

    return reproduce


def test_trend_learns_the_relations_and_is_transferred(reproduce, folder):
    figures = reproduce("trend", epochs=3)
    for name in "trend", "without_gate", "without_trigger":
        assert figures[name]["f1"] == 100
        assert set(figures[name]["ddrel"]["session_accuracy"]) == {"4", "6", "13", "seen", "unseen"}
    predictions = map(json.loads, (folder / "trend.predictions.jsonl").read_text().splitlines())
    assert [each["r"] for each in predictions] == [["per:siblings"], ["per:spouse"], ["per:friends"], []]


def test_drex_finds_the_triggers(reproduce):
    figures = reproduce("drex")
    assert [figures[name]["f1"] for name in ("ranker", "joint", "without_rewards", "drex")] == [100] * 4
    assert figures["drex"]["trigger_exact_match"] == figures["drex"]["trigger_f1"] == 100


def test_socaog_follows_the_dialogue_and_draws_its_belief(reproduce, folder):
    figures = reproduce("socaog")
    for name in "socaog", "reduced":
        assert figures[name]["by_relation"] == {"per:friends": 100, "per:siblings": 100, "per:spouse": 100}
        assert figures[name]["f1c"] > 0
    assert (folder / "belief.png").read_bytes().startswith(b"\x89PNG")


def test_the_baselines_predict_for_every_pair(reproduce, folder):
    figures = reproduce("baselines", epochs=1)
    for name in "bert", "bert_s":
        assert {"f1", "f1c", "dev_f1"} <= set(figures[name])
        assert len((folder / f"{name}.predictions.jsonl").read_text().splitlines()) == len(RELATIONS)


def test_a_teacher_and_its_pupil_make_folders_that_run(data, encoder, tmp_path):
    (tmp_path / "corpus/inferred").mkdir(parents=True)
    (tmp_path / "corpus/people-01.txt").write_text("Ana: nurse Tom\n> Ana | sibling | Tom\n")
    sketches = (
        f"Ana: nurse in {town}\nTom: {other}\n> Ana | sibling | Tom | nurse\n" for town, other in product(TOWNS, TOWNS)
    )
    (tmp_path / "corpus/inferred/family.txt").write_text("\n".join(sketches))
    common = "--data", data, "--encoder", encoder, "--frozen-layers", 0, "--epochs", 25, "--learning-rate", 3e-4
    teacher, pupil = tmp_path / "teacher", tmp_path / "pupil"
    invoke("reproduce", "teacher", *common, "-o", teacher, "--checkpoint", tmp_path / "teacher.pt")
    learning = "--teacher", teacher, "--corpus", tmp_path / "corpus"
    invoke("reproduce", "people", *common, *learning, "-o", pupil, "--checkpoint", tmp_path / "pupil.pt")

    assert invoke("evaluate", "dialogre", "--data", data, "--model", pupil, "--json")["f1"] == 100
    [fact] = Extractor(infer=True, people_model=pupil, only=["sibling"]).extract("Ana: nurse in delhi\nTom: oslo")
    assert (fact.subject, fact.object, fact.evidence[0].text) == ("Ana", "Tom", "nurse in delhi")
    assert not any(str(tmp_path).encode() in file.read_bytes() for file in pupil.glob("*.onnx"))
