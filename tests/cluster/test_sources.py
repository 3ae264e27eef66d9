"""What a run on Ray reads, writes and refuses. None of this starts a cluster."""

import json
import socket
from datetime import UTC, datetime
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personagraph import Conversation, InputError, OptionError, Turn, read
from personagraph.cluster import folder
from personagraph.cluster.packets import PACKET_TURNS, Packer
from personagraph.cluster.sources import find_sources

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def unpacked(path, **columns):
    """The conversations in `path`, and the reasons for what was set aside."""
    packets = [
        packet
        for source in find_sources([str(path)], path.parent / "out")
        for packet in Packer(source.name).packets(partial(source.conversations, read, columns))
    ]
    conversations = [Conversation.model_validate_json(each) for packet in packets for each in packet.conversations]
    return conversations, [reason for packet in packets for reason in packet.rejections]


def write_parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path)
    return path


def test_a_row_of_parquet_is_a_line_of_json(tmp_path):
    rows = [
        {"id": 7, "turns": [{"speaker": "Ana", "text": "Olá 🙂".encode(), "time": NOON}], "audio": b"\xff"},
        {"id": 8, "turns": None},
        {"turns": [{"speaker": "Tom", "text": b"Hi"}]},
    ]
    conversations, [reason] = unpacked(write_parquet(tmp_path / "chats.parquet", rows))
    assert conversations == [
        Conversation(id="7", turns=[Turn(speaker="Ana", text="Olá 🙂", time=NOON)]),
        Conversation(id="chats:3", turns=[Turn(speaker="Tom", text="Hi")]),
    ]
    assert reason.startswith("chats.parquet: line 2: expected 'turns'")


def test_parquet_with_a_message_a_row_takes_column_names(tmp_path):
    rows = [{"call": call, "speaker": "Ana", "said": said, "text": "no"} for call, said in ("1a", "2b", "1c")]
    file = write_parquet(tmp_path / "calls.parquet", rows)
    conversations, _ = unpacked(file, conversation="call", text="said")
    assert {each.id: [turn.text for turn in each.turns] for each in conversations} == {"1": ["a", "c"], "2": ["b"]}
    assert "no column is called 'Said'" in unpacked(file, text="Said")[1][0]


def test_a_folder_of_parquet_is_read_past_a_damaged_part(tmp_path):
    rows = [{"turns": [{"speaker": "Ana", "text": "Hi"}]}]
    for name in ("day=1/part.parquet", "day=3/part.parquet", "_temporary/part.parquet"):
        whole = write_parquet(tmp_path / "chats" / name, rows).read_bytes()
    (tmp_path / "chats" / "cut.parquet").write_bytes(whole[:-20])
    (tmp_path / "chats" / "_SUCCESS").touch()
    conversations, [reason] = unpacked(tmp_path / "chats")
    assert [each.id for each in conversations] == ["day=1/part", "day=3/part"]
    assert reason.startswith("cut.parquet: the Parquet is damaged")

    (tmp_path / "chats" / "more.jsonl").touch()
    with pytest.raises(InputError, match="both Parquet and other files"):
        unpacked(tmp_path / "chats")


@given(st.lists(st.integers(0, 2 * PACKET_TURNS), max_size=8))
def test_packets_hold_everything_once(lengths):
    turn = Turn(speaker="Ana", text="Hi")

    def read_with(log):
        for number, length in enumerate(lengths):
            log.skipped["media"] += 1
            log.warn(str(number))
            yield Conversation(id=str(number), turns=[turn] * length)

    packets = list(Packer("chats").packets(read_with))
    numbers = list(map(str, range(len(lengths))))
    assert [json.loads(each)["id"] for packet in packets for each in packet.conversations] == numbers
    assert [warning for packet in packets for warning in packet.warnings] == numbers
    assert sum(packet.skipped["media"] for packet in packets) == len(lengths)
    assert sum(packet.turns for packet in packets) == sum(lengths)
    assert all(packet.turns < 3 * PACKET_TURNS for packet in packets)


def test_parts_show_only_when_the_run_is_finished(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "PART_BYTES", 1)
    output = folder.Folder(tmp_path)
    for name in "abc":
        output.add(folder.as_table([(Conversation(id=name, turns=()), [])]), turns=2)
    assert [file.name for file in tmp_path.iterdir()] == ["_unfinished"]
    with pytest.raises(OptionError, match="died or is still going"):
        folder.Folder(tmp_path)

    output.finish()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["_SUCCESS", *(f"part-0000{n}.parquet" for n in "012")]
    assert pq.read_table(tmp_path).to_pylist() == [{"id": name, "facts": []} for name in "abc"]
    assert json.loads((tmp_path / "_SUCCESS").read_text()) == {"conversations": 3, "turns": 6, "rejected": 0}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("chat.txt", "needs -o DIR"),
        ("chat.txt -o out --format csv", "--format does not apply"),
        ("chat.txt -o used", "not an empty folder"),
        ("chat.txt -o used/mine.txt", "not an empty folder"),
        ("used -o used/out", "within the input"),
        ("- -o out", "cannot read -"),
        ("typo.txt -o out", "No such file"),
        ("chat.txt -o out --timezone Mars", "unknown time zone"),
        ("chat.txt -o out --only has_wings", "has_wings"),
        ("chat.txt -o out --ray head", "HOST:PORT, not 'head'"),
        ("chat.txt -o out", "no Ray cluster answers"),
    ],
)
def test_a_run_is_refused_before_anything_is_written(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "used").mkdir()
    for name in ("chat.txt", "used/mine.txt"):
        (tmp_path / name).write_text("Ana: Hi")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert cause in run("extract", "--ray", address, *arguments.split(), status=1).stderr
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["chat.txt", "mine.txt", "used"]
    assert (tmp_path / "used" / "mine.txt").read_text() == "Ana: Hi"
