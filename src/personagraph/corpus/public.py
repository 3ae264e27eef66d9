"""The text of public, human-written conversations, for which the corpus keeps only labels."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from personagraph.conversation import Turn
from personagraph.datasets import locate
from personagraph.datasets.persona_chat import read_dialogues
from personagraph.errors import InputError

Lines = list[tuple[str, str]]  # speakers with their words


def public_turns(data: Path | None, name: str, part: str, number: int) -> list[Turn]:
    """A conversation of a data set, counted from 1 in its part."""
    conversations = _conversations(data, name, part)
    if number > len(conversations):
        raise InputError(f"part {part} of {name} has only {len(conversations)} conversations")
    # "|" separates a label's fields, so the labelled text has "/" for it.
    return [
        Turn(speaker=speaker, text=" ".join(text.split()).replace("|", "/"))
        for speaker, text in conversations[number - 1]
    ]


@cache
def _conversations(data: Path | None, name: str, part: str) -> list[Lines]:
    match name, part:
        case "msc", "1" | "2" | "3" | "4":
            read, file = _msc, f"session_{part}/valid.txt"
        case "convai2", "valid" | "test":
            read, file = _convai2, f"{part}_both_original_dialogueNLI.txt"
        case "laps", "movie" | "recipe":
            read, file = _laps, f"{part}_dataset_train.json"
        case _:
            raise InputError("expected msc 1 to 4, convai2 valid or test, or laps movie or recipe")
    return list(read(locate(name, data) / file))


def _msc(file: Path) -> Iterator[Lines]:
    for line in file.read_text("utf-8").strip().split("\n"):
        yield [("A" if turn["id"] == "bot_0" else "B", turn["text"]) for turn in json.loads(line)["dialog"]]


def _convai2(file: Path) -> Iterator[Lines]:
    for dialogue in read_dialogues(file):
        yield [(line.speaker, line.text) for line in dialogue.utterances]


def _laps(file: Path) -> Iterator[Lines]:
    for writer in json.loads(file.read_bytes()):
        for session in writer["sessions"]:
            yield [(turn["role"].lower(), turn["message"]) for turn in session["dialogue"]]
