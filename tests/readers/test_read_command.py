import json
import os
import subprocess
import sys

from typer.testing import CliRunner

from personagraph.cli import app

COMMAND = [sys.executable, "-m", "personagraph", "read"]


def test_bad_files_and_lines_are_reported_and_the_rest_are_read(tmp_path, fixtures):
    line = '{"id": "kept", "turns": [{"speaker": "Ana", "text": "Hi"}]}'
    (tmp_path / "empty.txt").touch()
    (tmp_path / "lines.jsonl").write_text(f"{line}\nnot JSON\n{line}\n")
    result = CliRunner().invoke(app, ["read", str(tmp_path), "gone.txt", str(fixtures / "openai.json")])
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["kept", "kept", "openai"]
    assert result.stderr.replace(f"{tmp_path}{os.sep}", "").splitlines() == [
        "error: empty.txt: the file is empty",
        "error: lines.jsonl: line 2: broken JSON: Expecting value at 'not JSON'",
        "error: gone.txt: No such file or directory",
        "skipped: tool call or result (2), system message (1)",
    ]
    assert result.exit_code == 1


def test_options_reach_the_reader():
    options = ["--column", "text=said what", "--speaker", "P1=Ana", "--date-order", "mdy", "--timezone", "Asia/Tokyo"]
    result = CliRunner().invoke(app, ["read", "-", *options], input="who,said what,when\nP1,Hi,02/03/2026 10:00")
    (turn,) = json.loads(result.stdout)["turns"]
    assert (turn["speaker"], turn["text"], turn["time"]) == ("Ana", "Hi", "2026-02-03T01:00:00Z")
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_piped_zip_gives_utf8_in_an_ascii_locale(zipped):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    archive = zipped({"chat.txt": "李明: Olá"})
    result = subprocess.run([*COMMAND, "-"], input=archive, capture_output=True, env=environment, check=True)
    assert '"speaker":"李明","text":"Olá"' in result.stdout.decode()


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "many.jsonl").write_text('{"turns": [{"speaker": "Ana", "text": "Hi"}]}\n' * 5_000)
    with subprocess.Popen([*COMMAND, tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["id"] == "many"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_rename_that_fits_no_one_is_reported():
    result = CliRunner().invoke(app, ["read", "-", "--speaker", "P2=Ana"], input="P1: Hi")
    assert "no one is called 'P2'" in result.stderr


def test_a_bad_message_costs_only_its_conversation(run):
    messages = [{"conversation_id": name, "speaker": who, "text": "Hi"} for name, who in (("a", None), ("b", "Ana"))]
    result = run("read", "-", input="\n".join(map(json.dumps, messages)), status=1)
    assert json.loads(result.stdout)["id"] == "b"
    assert "conversation a" in result.stderr
