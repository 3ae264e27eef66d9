"""The text of Multi-Session Chat, for which the corpus keeps only labels."""

import json
from functools import cache
from pathlib import Path

from personagraph.conversation import Turn
from personagraph.datasets import locate
from personagraph.errors import InputError


def msc_turns(data: Path | None, part: int, line: int) -> list[Turn]:
    lines = _lines(data, part)
    if line > len(lines):
        raise InputError(f"part {part} of msc has only {len(lines)} conversations")
    # "|" separates a label's fields, so the labelled text has "/" for it.
    return [
        Turn(speaker="A" if turn["id"] == "bot_0" else "B", text=" ".join(turn["text"].split()).replace("|", "/"))
        for turn in json.loads(lines[line - 1])["dialog"]
    ]


@cache
def _lines(data: Path | None, part: int) -> list[bytes]:
    return (locate("msc", data) / f"session_{part}" / "valid.txt").read_bytes().splitlines()
