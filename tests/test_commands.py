"""The extract and relations commands, run as users run them."""

import csv
import io
import json
import os
import pty
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "personagraph"]
NURSE = "Ana: Hi. I'm a nurse.\nTom: I used to live in Denver.\n"


def test_the_table_groups_plain_words_by_person(run):
    rows = [" ".join(row.split()) for row in run("extract", "-", input=NURSE).stdout.splitlines()]
    assert rows[3].startswith("Ana works as nurse 0.")
    assert rows[3].endswith("“I'm a nurse.”")
    assert rows[4].startswith("Tom lives in Denver (past) 0.")


def test_the_table_shows_markup_and_escapes_as_text(run):
    line = json.dumps({"turns": [{"speaker": "[bold]Ana\x1b[2J", "text": "I work as a nurse [/red] these days."}]})
    output = run("extract", "-", "--min-score", "0.1", input=line).stdout  # the model takes a closing tag for irony
    assert ("[bold]Ana" in output, "[/red]" in output, "\x1b" in output) == (True, True, False)


def test_json_lines_has_a_line_for_every_conversation(run):
    time = "2026-03-02T10:00:00Z"
    conversations = [
        {"id": "c7", "turns": [{"speaker": "Ana", "text": "Hi. I'm a nurse.", "time": time}]},
        {"id": "c8", "turns": [{"speaker": "Ana", "text": "Hello"}]},
    ]
    output = run("extract", "-", "--format", "jsonl", input="\n".join(map(json.dumps, conversations))).stdout
    first, second = map(json.loads, output.splitlines())
    [fact] = first["facts"]
    assert 0.8 < fact.pop("score") < 1
    assert fact.pop("id").isalnum()
    quote = {"conversation": "c7", "turn": 0, "speaker": "Ana", "start": 4, "end": 16, "text": "I'm a nurse."}
    assert fact == {
        "subject": "Ana",
        "relation": "has_profession",
        "object": "nurse",
        "past": False,
        "inferred": False,
        "since": time,
        "until": None,
        "evidence": [quote | {"time": time}],
    }
    assert second == {"id": "c8", "facts": []}


@pytest.mark.parametrize("speaker", ["=cmd()", "+44 7700 900123", "-x", "@ana"])
def test_csv_names_its_source_and_keeps_formulas_as_text(run, tmp_path, speaker):
    chat, table = tmp_path / "chat.jsonl", tmp_path / "facts.csv"
    chat.write_text(json.dumps({"id": "c7", "turns": [{"speaker": speaker, "text": "I'm a nurse."}]}))
    run("extract", chat, "-o", table)
    [row] = csv.DictReader(io.StringIO(table.read_text("utf-8-sig")))
    columns = [row[name] for name in ("file", "conversation", "subject", "object", "evidence")]
    assert columns == [str(chat), "c7", f"'{speaker}", "nurse", "I'm a nurse."]


@pytest.mark.parametrize(
    ("options", "objects"),
    [
        (["--about", "tom"], ["Denver"]),
        (["--only", "work", "--only", "health"], ["nurse"]),
        (["--exclude", "has_profession"], ["Denver"]),
        (["--min-score", "1"], []),
    ],
)
def test_options_choose_facts(run, options, objects):
    output = run("extract", "-", "--format", "jsonl", *options, input=NURSE).stdout
    assert [fact["object"] for fact in json.loads(output)["facts"]] == objects


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), ("just some words\n", "no turn"), ('{"turns": [{"speaker": "A", "text": "x"}]}\n{"tu\n', "line 2")],
)
def test_bad_input_is_named_with_its_cause(run, tmp_path, content, cause):
    file = tmp_path / "bad.txt"
    file.write_text(content)
    message = run("extract", file, status=1).stderr
    assert (str(file) in message, cause in message.replace(str(file), "")) == (True, True)


def test_a_failed_run_leaves_files_as_they_were(run, tmp_path):
    file = tmp_path / "chat.txt"
    file.write_text(NURSE)
    assert "also an input" in run("extract", file, "-o", file, status=1).stderr
    run("extract", tmp_path / "missing.txt", "-o", file, status=1)
    assert file.read_text() == NURSE


@pytest.fixture
def many_chats(tmp_path):
    file = tmp_path / "many.jsonl"
    file.write_text((json.dumps({"turns": [{"speaker": "Ana", "text": "I'm a nurse."}]}) + "\n") * 20_000)
    return file


@pytest.mark.parametrize("output_format", ["table", "jsonl", "csv"])
def test_a_closed_pipe_ends_quietly(many_chats, output_format):
    arguments = [*COMMAND, "extract", many_chats, "--format", output_format]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_long_work_shows_progress_on_a_terminal(many_chats, tmp_path):
    screen, terminal = pty.openpty()
    arguments = [*COMMAND, "extract", many_chats, "-o", tmp_path / "facts.jsonl"]
    with subprocess.Popen(arguments, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b"turns" not in shown:
            shown += os.read(screen, 1024)
        assert process.poll() is None
        process.terminate()


def test_relations_lists_them_all(run):
    rows = [row.split() for row in run("relations").stdout.splitlines()[2:] if not row.startswith(" ")]
    assert len(rows) == 115
    assert ["has_age", "identity", "one", "their", "age"] in rows


def test_an_output_among_the_chats_of_a_folder_is_refused(run, tmp_path):
    (chat := tmp_path / "chat.txt").write_text(NURSE)
    assert "read as a chat" in run("extract", tmp_path, "-o", chat, status=1).stderr
    assert chat.read_text() == NURSE


def test_an_output_file_of_an_unknown_kind_is_refused(run, tmp_path):
    file = tmp_path / "facts.xlsx"
    assert "Use .csv" in run("extract", "-", "-o", file, input="Ana: I'm a nurse.", status=1).stderr
    assert not file.exists()


def test_about_takes_the_name_that_a_speaker_gives(run):
    chat = "Guest: My name is Kemi and I'm a nurse.\nTom: I'm a pilot."
    facts = json.loads(run("extract", "-", "--about", "Kemi", "--format", "jsonl", input=chat).stdout)["facts"]
    assert {fact["object"] for fact in facts} == {"Kemi", "nurse"}
