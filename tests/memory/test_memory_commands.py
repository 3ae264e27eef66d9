import json

import pytest
from talk import HOME, known
from typer.testing import CliRunner

from personagraph import Extractor, Memory
from personagraph.cli import app


def test_the_memory_commands(url, tmp_path):
    def memory(*arguments):
        result = CliRunner().invoke(app, ["memory", *arguments, "--db", url, "--user", "u"], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result

    def shown(*options):
        return {
            fact["object"]: fact for fact in json.loads(memory("show", "--format", "jsonl", *options).stdout)["facts"]
        }

    old, new = tmp_path / "old.txt", tmp_path / "new.txt"
    old.write_text("Ana: I live in Denver.\nTom: I'm a nurse.")
    new.write_text("Ana: I moved to Portland.")
    assert (
        memory("add", str(old), "--me", "Ana", "--time", "2025-01-01").stderr == "facts: 2 added, 0 ended, 0 removed\n"
    )
    assert memory("add", str(new)).stderr == "facts: 1 added, 1 ended, 0 removed\n"
    assert "no one is called 'Anna'" in memory("add", str(new), "--me", "Anna").stderr
    assert "lives in Denver (past)" in memory("show", "--history").stdout
    assert list(shown("--person", "Tom")) == ["nurse"]
    assert list(shown("--relation", HOME, "--at", "2025-06-01")) == ["Denver"]
    assert memory("context", "--query", "weather", "--max-chars", "40").stdout == "[memory | user lives in Portland]\n"
    memory("forget", "--fact", shown()["Portland"]["id"])
    memory("forget", "--person", "Tom")
    assert [fact["object"] for fact in json.loads(memory("export").stdout)["facts"]] == ["Denver"]
    memory("remember", "my sister", "diet", "vegan", "--time", "2025-02-01")
    assert (shown()["vegan"]["subject"], shown()["vegan"]["since"]) == ("user's sister", "2025-02-01T00:00:00Z")
    memory("remember", "my sister", "diet", "vegan", "--status", "retracted")
    assert memory("forget").stderr == "facts: 0 added, 0 ended, 1 removed\n"


@pytest.mark.parametrize("scheme", ["", "sqlite:///"])
def test_a_mistyped_store_is_an_error(run, tmp_path, scheme):
    store = f"{scheme}{tmp_path}/peple.db"
    assert "does not exist" in run("memory", "forget", "--user", "u", "--db", store, status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_two_files_of_one_name_do_not_erase_each_other(run, tmp_path, sqlite_url):
    files = {tmp_path / "2024/chat.csv": "I'm a nurse.", tmp_path / "2025/chat.csv": "I live in Denver."}
    for file, text in files.items():
        file.parent.mkdir()
        file.write_text(f"id,speaker,text\n1,Ana,{text}\n")
    assert "--conversation" in run("memory", "add", *files, "--user", "u", "--db", sqlite_url, status=1).stderr
    with Memory(sqlite_url) as memory:
        assert known(memory) == {"Ana | has_profession | nurse"}


def test_what_a_lower_threshold_stored_is_shown(run, sqlite_url):
    with Memory(sqlite_url, extractor=Extractor(min_score=0)) as memory:
        memory.add("Ana: Mostly night shifts, sometimes jazz. Chess is okay, I suppose.", user_id="u")
        facts = memory.facts(user_id="u")
    shown = json.loads(run("memory", "show", "--user", "u", "--db", sqlite_url, "--format", "jsonl").stdout)["facts"]
    assert min(fact.score for fact in facts) < 0.5
    assert [fact["id"] for fact in shown] == [fact.id for fact in facts]
