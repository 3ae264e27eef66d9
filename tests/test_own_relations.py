"""The bundled model finds a relation of the user's own from its description, through every way in."""

import asyncio
import json
import sys

import pytest
from fastapi.testclient import TestClient
from mcp import Client, StdioServerParameters

from personagraph import Extractor, Memory, extract
from personagraph.servers.http import create_app

BLOOD = {"blood_type": "their blood type"}
SHOES = {"shoe_size": {"description": "the shoe size that they wear", "values": "one", "object": "number"}}
OPTION = ("--relation", "blood_type=their blood type")
MESSAGES = [{"role": "user", "content": "My blood type is O negative."}]
CHAT = "Ana: I'm a nurse.\nAna: My blood type is O negative.\nTom: My shoe size is 11."


def claims(facts):
    return {(fact.subject, fact.relation, fact.object) for fact in facts}


def values(facts):
    return [fact["object"] for fact in facts if fact["relation"] == "blood_type"]


def test_they_are_found_beside_the_built_in_ones_or_in_their_place():
    own = Extractor(relations=[BLOOD, SHOES], only=["custom"]).extract(CHAT)
    assert claims(own) == {("Ana", "blood_type", "O negative"), ("Tom", "shoe_size", "11")}
    assert set(Extractor(relations=[BLOOD, SHOES]).extract(CHAT)) == {*own, *extract(CHAT)}


def test_a_new_value_ends_the_old_in_a_stream():
    stream = Extractor(relations=SHOES, only=["custom"]).stream()
    stream.add("Tom", "My shoe size is 10.")
    changes = stream.add("Tom", "My shoe size is 11.")
    assert [[fact.object for fact in facts] for facts in (changes.added, changes.ended)] == [["11"], ["10"]]


def test_an_excluded_one_shows_nowhere():
    facts = Extractor(relations=BLOOD, exclude=["custom"]).extract("Ana: I'm a nurse and my blood type is O negative.")
    assert ("Ana", "has_profession", "nurse") in claims(facts)
    assert "negative" not in str(facts)


def test_a_rival_cannot_take_the_words_of_an_excluded_one():
    pay = {"salary": {"description": "what they earn", "groups": ["sensitive"]}, "income": "their yearly income"}
    assert "50k" in str(Extractor(relations=pay).extract("Ana: I earn 50k a year."))
    assert "50k" not in str(Extractor(relations=pay, exclude=["sensitive"]).extract("Ana: I earn 50k a year."))


@pytest.mark.parametrize(
    ("name", "value"),
    [("blood_type", "O-"), ("blood_type", "AB+"), ("blood_type", "A positive"), ("bank_balance", "-200")],
)
def test_a_value_keeps_its_sign(name, value):
    words = name.replace("_", " ")
    facts = Extractor(relations={name: f"their {words}"}, only=["custom"]).extract(f"Ana: My {words} is {value}.")
    assert claims(facts) == {("Ana", name, value)}


def test_a_speaker_with_a_value_does_not_take_the_one_before():
    facts = Extractor(relations=BLOOD, only=["custom"]).extract("Tom: My blood type is B+.\nAna: My blood type is B.")
    assert claims(facts) == {("Tom", "blood_type", "B+"), ("Ana", "blood_type", "B")}


def test_the_command_takes_a_pair_and_a_file(run, tmp_path):
    (file := tmp_path / "own.toml").write_text('shoe_size = "the shoe size that they wear"')
    table = run("extract", "-", *OPTION, "--relations", file, input=CHAT).stdout
    assert ("has the blood type O negative" in table, "has the shoe size 11" in table) == (True, True)


def test_a_store_goes_on_finding_them(run, tmp_path):
    file = tmp_path / "people.db"
    run("memory", "add", "-", "--db", file, "--user", "first", *OPTION, input=json.dumps(MESSAGES))
    with Memory(file) as memory:
        memory.add(MESSAGES, user_id="second")
        for user_id in ("first", "second"):
            assert claims(memory.facts(user_id=user_id, relation="custom")) == {("user", "blood_type", "O negative")}


def test_http_finds_them():
    with Memory(":memory:", extractor=Extractor(relations=BLOOD)) as memory:
        client = TestClient(create_app(memory), "http://localhost")
        assert values(client.post("/extract", json={"messages": MESSAGES}).json()["facts"]) == ["O negative"]
        added = client.post("/memory/add", json={"messages": MESSAGES, "user_id": "u"}).json()["added"]
        assert values(added) == ["O negative"]


def test_mcp_finds_them(tmp_path):
    arguments = ["-m", "personagraph", "mcp", "--user", "u", "--db", str(tmp_path / "people.db"), *OPTION]

    async def added():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            return (await client.call_tool("add", {"messages": MESSAGES})).structured_content["added"]

    assert values(asyncio.run(added())) == ["O negative"]
