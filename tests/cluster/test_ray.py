"""Runs on one real local cluster, started as `--ray local` starts it."""

import json
import shutil
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import personagraph
from personagraph import Extractor, read
from personagraph.cluster import job
from personagraph.cluster.connection import ClusterError, connected
from personagraph.cluster.packets import PACKET_CHARS
from personagraph.cluster.sources import find_sources
from personagraph.readers import ReadLog

TEXTS = [
    "I'm a nurse. I have asthma and I live in Denver.",
    "My sister Priya is allergic to nuts.",
    "I used to play chess. I wear size 9 shoes.",
    "Hello there",
]
# An assistant's turn costs the model nothing, and this one fills a packet.
FILLER = {"speaker": "assistant", "text": "." * PACKET_CHARS}


@pytest.fixture(scope="module")
def address():
    with connected("local", cores=2):
        import ray

        yield ray.get_runtime_context().gcs_address


def conversation(number):
    spoken = {"speaker": "Speaker 1", "text": TEXTS[number % len(TEXTS)], "time": "02/03/2026 10:00"}
    return {"id": f"c{number}", "turns": [spoken, {"speaker": "Tom", "text": "I'm a vet."}, FILLER]}


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
    return path


def by_id(rows):
    return sorted(rows, key=itemgetter("id"))


def run_job(file, output, load):
    return job.run(job.Job(find_sources([str(file)], output), read, {}, load), output, 1, ReadLog(), print)


def test_the_command_gives_the_facts_of_one_process_and_sets_bad_records_aside(address, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers' folder is another
    shutil.copytree(Path(personagraph.__file__).parent / "model", "model")
    Path("own.toml").write_text('shoe_size = "the shoe size that they wear"')
    nameless = {"messages": [{"role": "system", "content": "Be kind."}, {"speaker": "Ana", "text": "I'm a pilot."}]}
    write_lines(Path("a.jsonl"), [*map(conversation, range(4)), {"turns": [{"text": "Who?"}]}, nameless])
    with Path("a.jsonl").open("a") as file:
        file.write('{"id": "cut", "tur')
    rows = list(map(conversation, range(4, 8)))
    pq.write_table(pa.Table.from_pylist(rows), "b.parquet")
    write_lines(Path("b.jsonl"), rows)
    options = [
        *("--model", "model", "--relations", "own.toml", "--relation", "boat=the boat that they own"),
        *("--exclude", "sensitive", "--min-score", "0.3", "--about", "Ana"),
        *("--speaker", "Speaker 1=Ana", "--timezone", "Asia/Tokyo", "--date-order", "mdy"),
    ]

    alone = run("extract", "a.jsonl", "b.jsonl", "--format", "jsonl", *options, status=1)
    on_ray = run("extract", "a.jsonl", "b.parquet", "--ray", address, "-o", "out", *options, status=1)

    found = by_id(pq.read_table("out").to_pylist())
    assert found == by_id(map(json.loads, alone.stdout.splitlines()))
    assert [row["id"] for row in found] == ["a:6", *(f"c{number}" for number in range(8))]
    assert ("Ana", "nurse", "2026-02-03T01:00:00Z") in map(itemgetter("subject", "object", "since"), found[1]["facts"])
    assert "asthma" not in str(found)
    rejected = map(json.loads, Path("out/_rejected.jsonl").read_text().splitlines())
    assert sorted(each["reason"].removeprefix(f"{each['source']}: ") for each in rejected) == [
        "line 5: message 1 has no speaker or role",
        "line 7: broken JSON: Unterminated string starting at '\"tur'",
    ]
    assert json.loads(Path("out/_SUCCESS").read_text()) == {"conversations": 9, "turns": 25, "rejected": 2}
    assert on_ray.stdout == ""
    assert on_ray.stderr.splitlines()[-3:] == [
        "Wrote out. Conversations: 9. Turns: 25.",
        "error: bad records or files were set aside (2). See out/_rejected.jsonl.",
        "skipped: system message (1)",
    ]


@pytest.mark.filterwarnings("ignore:.*do not tell day from month")
def test_a_worker_killed_in_mid_run_loses_and_doubles_nothing(address, tmp_path):
    conversations = list(map(conversation, range(20)))
    file = write_lines(tmp_path / "chats.jsonl", [record for each in conversations for record in (each, {"bad": 1})])

    def load():
        extractor, worker = Extractor(threads=1), psutil.Process()
        (tmp_path / f"{worker.pid}.loaded").touch(exist_ok=False)

        def extract(conversations):
            for each, facts in extractor.extract_many(conversations):
                # Killed from within, to be sure that it holds facts which it has not handed over.
                if each.id == "c10" and not (tmp_path / "killed").exists():
                    (tmp_path / "killed").touch()
                    worker.kill()
                yield each, facts

        return extract

    counts = run_job(file, tmp_path / "out", load)

    assert (tmp_path / "killed").exists()
    assert len(list(tmp_path.glob("*.loaded"))) == 2
    assert by_id(pq.read_table(tmp_path / "out").to_pylist()) == by_id(
        {"id": each.id, "facts": [fact.model_dump(mode="json") for fact in facts]}
        for each, facts in Extractor().extract_many(read(write_lines(tmp_path / "clean.jsonl", conversations)))
    )
    reasons = (tmp_path / "out" / "_rejected.jsonl").read_text().splitlines()
    assert counts.rejected == len(reasons) == len(set(reasons)) == 20


def test_a_run_that_fails_says_why_and_is_not_marked_finished(address, tmp_path):
    file = write_lines(tmp_path / "chats.jsonl", [conversation(0)])
    with pytest.raises(ClusterError, match=r"^the run stopped unfinished: [^\n]*elsewhere[^\n]*$"):
        run_job(file, tmp_path / "out", lambda: Extractor(model=tmp_path / "elsewhere").extract_many)
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["_unfinished"]


def test_a_local_cluster_keeps_to_loopback_and_has_no_api_server(address):
    commands, hosts = [], set()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            commands.append(" ".join(process.cmdline()))
            hosts |= {end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end}
            if process.name() == "raylet":
                usage_statistics = process.environ()["RAY_USAGE_STATS_ENABLED"]
    assert {host.removeprefix("::ffff:") for host in hosts} - {"::1"} == {"127.0.0.1"}
    assert not any("dashboard.py" in command for command in commands)
    assert usage_statistics == "0"
