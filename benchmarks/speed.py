"""Time each interface beside PAED's extractor, in one run, on human-written turns that neither has trained on.

    python benchmarks/speed.py [--data DIR] [--turns N]... [--large INTERFACE]...

Each is timed in a process of its own, for its peak memory.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from typing import Annotated
from unittest.mock import patch

import paed_extractor
import typer
from figures import save
from interfaces import COMMAND, INTERFACES, Figures
from timing import seconds

from personagraph import Conversation, Extractor
from personagraph.cli.datasets import DataOption
from personagraph.corpus.public import public_turns
from personagraph.extraction.model import BUNDLED_MODEL

TURN_COUNTS = 10, 1_000, 100_000
MSC_CONVERSATIONS = 500
COMPARED_TURNS = 1_000
STARTS = 3
FIRST_TURN = "I work as a nurse."


def unseen(data: Path | None, turns: int) -> list[Conversation]:
    """From part 1 of Multi-Session Chat, which has no labels in the corpus. Past its end it starts again."""
    conversations = []
    for number in count():
        spoken = public_turns(data, "msc", "1", number % MSC_CONVERSATIONS + 1)[:turns]
        conversations.append(Conversation(id=str(number), turns=spoken))
        if not (turns := turns - len(spoken)):
            break
    return conversations


def apart(work: Callable[..., Figures], *arguments: object) -> Figures:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(with_peak_memory, work, *arguments).result()


def with_peak_memory(work: Callable[..., Figures], *arguments: object) -> Figures:
    """The larger of this process's, and that of any command or server that it started."""
    figures = work(*arguments)
    started, own = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_CHILDREN, resource.RUSAGE_SELF))
    return figures | {"peak_mb": round(max(started, own) / 1024)}


def time_interface(name: str, data: Path | None, turns: int) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        return INTERFACES[name](unseen(data, turns), Path(folder))


def seconds_to_first_fact(*arguments: object, typed: str = "") -> float:
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}  # asking the hub for news would count against the baseline
    start = partial(subprocess.run, arguments, input=typed.encode(), env=environment, check=True, capture_output=True)
    return round(median(seconds(start) for _ in range(STARTS)), 2)


def share_outside_matrix_products(conversations: list[Conversation]) -> float:
    """On one thread: the time of a plain run, less what ONNX Runtime's profiler gives to products and attention."""
    import onnxruntime

    def run() -> float:
        extractor = Extractor(model=BUNDLED_MODEL, threads=1)
        extractor.extract(f"Ana: {FIRST_TURN}")  # loads each network, and runs it once
        return seconds(lambda: list(extractor.extract_many(conversations)))

    whole = run()
    with tempfile.TemporaryDirectory() as folder:
        sessions = []

        class Profiled(onnxruntime.InferenceSession):
            def __init__(self, file: Path, options: onnxruntime.SessionOptions, *rest: object, **named: object) -> None:
                options.enable_profiling, options.profile_file_prefix = True, f"{folder}/{file.stem}"
                super().__init__(file, options, *rest, **named)
                sessions.append(self)

        with patch.object(onnxruntime, "InferenceSession", Profiled):
            run()
        products = sum(seconds_in_products(Path(session.end_profiling())) for session in sessions)
    return round(1 - products / whole, 2)


def seconds_in_products(profile: Path) -> float:
    events = json.loads(profile.read_bytes())
    _, second_run, *_ = (event for event in events if event["name"] == "model_run")
    timed = (event for event in events if event["ts"] >= second_run["ts"])
    kinds = "MatMul", "Gemm", "Attention"
    return sum(each["dur"] for each in timed if any(kind in each["args"].get("op_name", "") for kind in kinds)) / 1e6


def main(
    data: DataOption = None,
    turns: Annotated[list[int] | None, typer.Option(min=1, help="Sizes to time, beside 1,000.")] = None,
    large: Annotated[list[str] | None, typer.Option(help="Time only these interfaces on over 1,000 turns.")] = None,
) -> None:
    if unknown := set(large or ()) - set(INTERFACES):
        raise typer.BadParameter(f"{', '.join(unknown)}: the interfaces are {', '.join(INTERFACES)}")

    def sizes(name: str) -> list[int]:
        asked = sorted({*(turns or TURN_COUNTS), COMPARED_TURNS})
        return [size for size in asked if size <= COMPARED_TURNS or name in (large or INTERFACES)]

    conversations = unseen(data, COMPARED_TURNS)
    texts = [turn.text for conversation in conversations for turn in conversation.turns]
    ours = {name: {size: apart(time_interface, name, data, size) for size in sizes(name)} for name in INTERFACES}
    theirs = apart(paed_extractor.timed, texts)
    starts = {
        "personagraph": seconds_to_first_fact(*COMMAND, "extract", "-", typed=f"Ana: {FIRST_TURN}"),
        "paed_extractor": seconds_to_first_fact(sys.executable, paed_extractor.__file__, FIRST_TURN),
    }
    in_bulk, by_turn = (ours[name][COMPARED_TURNS] for name in ("library", "stream"))
    figures = {
        "words_per_turn": round(mean(len(text.split()) for text in texts), 1),
        "personagraph": ours,
        "paed_extractor": theirs,
        "seconds_to_first_fact": starts,
        "times_the_throughput": round(in_bulk["turns_per_second"] / theirs["turns_per_second"], 1),
        "times_less_delay": round(theirs["median_ms"] / by_turn["median_ms"], 1),
        "times_sooner": round(starts["paed_extractor"] / starts["personagraph"], 1),
        "share_outside_matrix_products": share_outside_matrix_products(conversations[:20]),
    }
    save("speed", figures)


if __name__ == "__main__":
    typer.run(main)
