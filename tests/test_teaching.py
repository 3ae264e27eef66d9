"""Teaching the bundled model relations from examples."""

import json
import tomllib
from pathlib import Path

import pytest

from personagraph import Extractor, Memory, ModelError, OptionError, extract, teach

HELD_OUT = Path(__file__).parents[1] / "benchmarks" / "own"
# The name and the description say nothing, so all that is found was learnt from the examples.
TYRES = {
    "code": {
        "description": "their code",
        "values": "one",
        "examples": [
            "My bike runs on [28mm tyres].",
            "I ride [32mm tyres] all year.",
            "I've got [25mm tyres] on the road bike.",
            "My gravel bike takes [40mm tyres].",
            "I put [35mm tyres] on mine and never looked back.",
        ],
    }
}
BLOOD = {"blood_type": "their blood type"}
CHAT = "Ana: I'm a nurse.\nAna: I ride on 30mm tyres."


def own_claims(text, **options):
    return [(fact.relation, fact.object) for fact in Extractor(only=["custom"], **options).extract(text)]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    return folder, teach(TYRES, folder)


def test_examples_teach_what_a_description_does_not(taught):
    folder, progress = taught
    assert own_claims(CHAT, relations={"code": "their code"}) == []
    assert own_claims(CHAT, model=folder) == own_claims(CHAT, relations=TYRES) == [("code", "30mm tyres")]
    assert progress["code"].described.right == 0
    assert progress["code"].taught.right >= 4


def test_a_score_is_held_out(tmp_path):
    lone = {"code": TYRES["code"] | {"examples": TYRES["code"]["examples"][:1]}}
    assert teach(lone, tmp_path)["code"].taught.missed == 1
    assert own_claims("Ana: My bike runs on 28mm tyres.", model=tmp_path) == [("code", "28mm tyres")]


def test_a_counter_example_stops_a_wrong_fact():
    bank = {"description": "the bank that they use", "examples": ["I bank with [Monzo].", "My bank is [Chase]."]}
    wary = bank | {"examples": [*bank["examples"], "My mortgage is with Barclays.", "I have a mortgage with HSBC."]}
    chat = "Ana: My mortgage is with Lloyds.\nTom: I bank with Santander."
    assert own_claims(chat, relations={"bank": bank}, min_score=0.3) == [("bank", "Lloyds"), ("bank", "Santander")]
    assert own_claims(chat, relations={"bank": wary}, min_score=0.3) == [("bank", "Santander")]


def test_built_in_facts_stay_the_same(taught):
    assert Extractor(model=taught[0], only=["has_profession"]).extract(CHAT) == [
        fact for fact in extract(CHAT) if fact.relation == "has_profession"
    ]


def test_the_folder_holds_no_example(taught):
    assert "gravel" not in (taught[0] / "model.json").read_text()


def test_memory_settles_a_taught_relation(taught):
    with Memory(":memory:", extractor=Extractor(model=taught[0])) as memory:
        for text in ("I ride on 30mm tyres.", "My bike runs on 38mm tyres."):
            memory.add([{"role": "user", "content": text}], user_id="u", conversation_id=text)
        assert [fact.object for fact in memory.facts(user_id="u", relation="code")] == ["38mm tyres"]


def test_a_store_keeps_examples_and_exports_none(taught, tmp_path):
    Memory(tmp_path / "people.db", extractor=Extractor(relations=TYRES)).close()
    Memory(tmp_path / "people.db", extractor=Extractor(model=taught[0])).close()
    with Memory(tmp_path / "people.db") as memory:
        memory.add([{"role": "user", "content": "I ride on 30mm tyres."}], user_id="u")
        [exported] = memory.export(user_id="u")["relations"]
    assert (exported["name"], exported["examples"]) == ("code", [])


def test_teaching_again_adds_and_replaces(run, taught, tmp_path):
    table = run("teach", "--relation", "blood_type=their blood type", "--model", taught[0], "-o", tmp_path).stdout
    assert table.splitlines()[-1].split() == ["blood_type", "0", "no", "examples", "no", "examples"]
    chat = f"{CHAT}\nAna: My blood type is O negative."
    assert own_claims(chat, model=tmp_path) == [("code", "30mm tyres"), ("blood_type", "O negative")]
    teach({"code": "their code"}, tmp_path, model=tmp_path)
    assert own_claims(chat, model=tmp_path) == [("blood_type", "O negative")]
    (tmp_path / "taught.npy").unlink()
    with pytest.raises(ModelError, match="incomplete"):
        Extractor(model=tmp_path)


def test_refusals_change_nothing(taught, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OptionError, match="not empty"):
        teach(BLOOD, tmp_path)
    with pytest.raises(OptionError, match="no relation to teach"):
        teach({}, tmp_path / "new")
    with pytest.raises(OptionError, match="clashes"):
        teach({"Code": "a code"}, tmp_path / "new", model=taught[0])
    with pytest.raises(OptionError, match="already defined or taught"):
        Extractor(model=taught[0], relations=TYRES)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


def test_floors_on_relations_that_training_never_saw(run, tmp_path):
    names = tomllib.loads((HELD_OUT / "test.toml").read_text("utf-8")).keys()
    corpus = (HELD_OUT.parents[1] / "corpus").rglob("*.txt")
    lines = (line for file in corpus for line in file.read_text("utf-8").splitlines())
    assert len(names) >= 50
    assert names.isdisjoint(line[2:].partition(":")[0] for line in lines if line.startswith("@ "))

    def f1(*options):
        return json.loads(run("evaluate", HELD_OUT / "test.txt", "--json", *options).stdout)["custom"]["f1"]

    run("teach", "--relations", HELD_OUT / "test.toml", "-o", tmp_path)
    assert f1() >= 60
    assert f1("--model", tmp_path) >= 75


def test_a_lesson_may_refer_to_an_earlier_one(tmp_path):
    teach(BLOOD, tmp_path)
    teach({"unknown_blood": {"description": "a blood type in doubt", "ends": "blood_type"}}, tmp_path, model=tmp_path)
    assert Extractor(model=tmp_path).relations["unknown_blood"].ends_same == ("blood_type",)
