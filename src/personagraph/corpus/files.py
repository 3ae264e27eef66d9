"""Corpus files, as corpus/LABELLING.md describes them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from personagraph.conversation import Turn
from personagraph.corpus.labelled import Label, LabelledConversation
from personagraph.corpus.public import public_turns
from personagraph.definitions import read_relations
from personagraph.errors import InputError, OptionError
from personagraph.extraction.context import CONTEXT_TURNS
from personagraph.facts import Status
from personagraph.relations import RELATIONS, Relation

_SUFFIXES = (".txt", ".labels")
_PUBLIC_CONVERSATION = re.compile(r"= (?P<name>\w+) (?P<part>\w+)/(?P<number>[1-9]\d*)")
_LABEL = re.compile(r"(?:(?P<turn>\d+) )?> (?P<fields>.*)")


def read_corpus(paths: Iterable[Path], data: Path | None = None) -> list[LabelledConversation]:
    """The conversations in corpus files and folders. `data` holds the public text that `.labels` files refer to."""
    conversations = []
    for path in paths:
        found = [conversation for file in corpus_files(path) for conversation in _read_file(file, data)]
        if not found:
            raise InputError(f"{path}: no labelled conversation found. Expected 'Speaker: text' lines.")
        conversations += found
    return conversations


def corpus_files(path: Path) -> list[Path]:
    return sorted(file for file in path.iterdir() if file.suffix in _SUFFIXES) if path.is_dir() else [path]


def numbered_lines(file: Path) -> Iterator[tuple[int, str]]:
    """The file's lines, stripped, and then a blank one."""
    try:
        return enumerate([*map(str.strip, file.read_text("utf-8-sig").split("\n")), ""], 1)
    except UnicodeDecodeError:
        raise InputError(f"{file}: a corpus file must be saved as UTF-8") from None


def _read_file(file: Path, data: Path | None) -> Iterator[LabelledConversation]:
    conversation = None
    family: tuple[Relation, ...] = ()
    for number, line in numbered_lines(file):
        if line:
            inherited = () if line.startswith("@ ") else family
            conversation = conversation or LabelledConversation(
                f"{file}:{number}", own=inherited, in_family=bool(inherited)
            )
            try:
                _add_line(conversation, line, data)
            except (InputError, OptionError) as error:
                raise InputError(f"{file}:{number}: {error}") from None
        elif conversation:
            if conversation.turns:
                yield conversation
            else:
                family = conversation.own
            conversation = None


def _add_line(conversation: LabelledConversation, line: str, data: Path | None) -> None:
    if line.startswith("@ "):
        name, _, description = line[2:].partition(":")
        conversation.own += read_relations({name: description}, beside=conversation.own)
    elif reference := _PUBLIC_CONVERSATION.fullmatch(line):
        conversation.human_written = True
        conversation.turns = public_turns(data, reference["name"], reference["part"], int(reference["number"]))
        conversation.labels = [[] for _ in conversation.turns]
    elif label := _LABEL.fullmatch(line):
        turn = int(label["turn"] or len(conversation.turns) - 1)
        if not 0 <= turn < len(conversation.turns):
            raise InputError("this fact has no turn")
        conversation.labels[turn].append(_label(label["fields"], conversation, turn))
    else:
        speaker, _, text = line.partition(": ")
        if not (speaker and text):
            raise InputError("expected 'Speaker: text' or '> subject | relation | object'")
        conversation.turns.append(Turn(speaker=speaker, text=text))
        conversation.labels.append([])


def _label(fields: str, conversation: LabelledConversation, turn: int) -> Label:
    match [field.strip() for field in fields.split("|")]:
        case [subject, relation, value]:
            label = Label(subject, relation, value)
        case [subject, relation, value, "past" | "ended" | "retracted" as status]:
            label = Label(subject, relation, value, cast(Status, status))
        case _:
            raise InputError("expected '> subject | relation | object', and then at most past, ended or retracted")
    if relation not in RELATIONS and all(relation != each.name for each in conversation.own):
        raise InputError(f"unknown relation {relation!r}")
    window = conversation.turns[max(turn - CONTEXT_TURNS, 0) : turn + 1]
    text = "\n".join(f"{each.speaker}: {each.text}" for each in window)
    for phrase in (subject, value):
        if not phrase or phrase not in text:
            raise InputError(f"{phrase!r} is not in this turn or the two before it")
    return label
