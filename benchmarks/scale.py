"""Measure how the command scales, on human-written turns that the model has not trained on. Needs Linux.

    python benchmarks/scale.py [--data DIR] [--part ray|cores|memory]... [--size FRACTION]

The conversations repeat as often as a size needs. Nothing is cached between turns, so a repeat costs the same.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import cycle
from pathlib import Path
from typing import Annotated

import typer
from figures import save

from personagraph import Conversation
from personagraph.cli.datasets import DataOption
from personagraph.corpus.public import public_turns
from personagraph.extraction.parallel import usable_cores

CONVERSATIONS = 300
RAY_TURNS = 36_000
CORES_TURNS = 3_000
MEMORY_TURNS = (10_000, 100_000)
SHORT_TURN_WORDS = 4
# A child's ru_maxrss would count the memory of this process, from which it is forked.
COMMAND_THAT_REPORTS = """
import atexit, personagraph.cli
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
personagraph.cli.main()
"""


class Part(StrEnum):
    RAY = "ray"
    CORES = "cores"
    MEMORY = "memory"


@dataclass(frozen=True)
class Run:
    turns: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def extract(conversations: list[Conversation], least_turns: float, *options: str) -> Run:
    """Run the whole command on a file of at least so many turns."""
    with tempfile.TemporaryDirectory() as folder:
        file, turns = Path(folder, "chats.jsonl"), 0
        with file.open("w", encoding="utf-8") as lines:
            for conversation in cycle(conversations):
                print(conversation.model_dump_json(), file=lines)
                if (turns := turns + len(conversation.turns)) >= least_turns:
                    break
        command = [sys.executable, "-c", COMMAND_THAT_REPORTS, "extract", file, "-o", Path(folder, "facts"), *options]
        start, cpu_start = time.perf_counter(), children_cpu_seconds()
        kibibytes = int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        return Run(turns, time.perf_counter() - start, children_cpu_seconds() - cpu_start, kibibytes * 1024 / 1e6)


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure_ray(conversations: list[Conversation], size: float) -> dict:
    one, two, start_up = (
        extract(conversations, turns, "--ray", "local", "--threads", workers)
        for turns, workers in ((RAY_TURNS * size, "1"), (RAY_TURNS * size, "2"), (1, "2"))
    )
    per_core = two.turns / two.seconds / 2
    return {
        "turns": two.turns,
        "words_per_turn": words_per_turn(conversations),
        "seconds": {"one_worker": round(one.seconds, 1), "two_workers": round(two.seconds, 1)},
        "seconds_for_one_conversation": round(start_up.seconds, 1),
        "speed_up": round(one.seconds / two.seconds, 2),
        "turns_per_second_per_core": round(per_core, 1),
        "core_hours_for_a_billion_turns": round(1e9 / per_core / 3600),
    }


def measure_cores(conversations: list[Conversation], size: float) -> dict:
    run = extract(conversations, CORES_TURNS * size, "--format", "jsonl")
    return {
        "turns": run.turns,
        "usable_cores": usable_cores(),
        "busy_cores": round(run.cpu_seconds / run.seconds, 2),
        "turns_per_second": round(run.turns / run.seconds, 1),
    }


def measure_memory(conversations: list[Conversation], size: float) -> dict:
    short = list(map(shortened, conversations))
    runs = [extract(short, turns * size, "--format", "jsonl") for turns in MEMORY_TURNS]
    return {
        "words_per_turn": words_per_turn(short),
        "peak_megabytes_by_turns": {run.turns: round(run.peak_megabytes, 1) for run in runs},
    }


def shortened(conversation: Conversation) -> Conversation:
    turns = (
        turn.model_copy(update={"text": " ".join(turn.text.split()[:SHORT_TURN_WORDS])}) for turn in conversation.turns
    )
    return Conversation(id=conversation.id, turns=tuple(turns))


def words_per_turn(conversations: Iterable[Conversation]) -> float:
    return round(statistics.mean(len(turn.text.split()) for each in conversations for turn in each.turns), 1)


def main(
    data: DataOption = None,
    part: Annotated[list[Part] | None, typer.Option(help="Measure only this. Repeats.")] = None,
    size: Annotated[float, typer.Option(min=0, help="Multiplies every number of turns.")] = 1.0,
) -> None:
    conversations = [
        Conversation(id=str(n), turns=public_turns(data, "msc", "1", n)) for n in range(1, CONVERSATIONS + 1)
    ]
    measures = {Part.RAY: measure_ray, Part.CORES: measure_cores, Part.MEMORY: measure_memory}
    for each in part or Part:
        save(f"scale-{each}", measures[each](conversations, size))


if __name__ == "__main__":
    typer.run(main)
