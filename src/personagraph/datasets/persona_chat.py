"""Dialogues with persona sentences, in ConvAI2's text format, and Dialogue NLI's triplets for sentences."""

import ast
import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from personagraph.datasets import dataset_named, locate
from personagraph.errors import InputError

BLANK = "<blank>"  # Dialogue NLI's word for a part that was left empty

_PERSONA_OWNERS = {"partner's": "A", "your": "B"}  # the partner speaks first
_LINE = re.compile(r"(?:(?P<owner>partner's|your) persona: |(?P<turn>\d+)\t)(?P<text>[^\t]+)(?P<triplets>(?:\t.+)?)")


class Attribute(NamedTuple):
    """A triplet, as words that need not be its sentence's."""

    subject: str
    relation: str
    object: str


class Line(NamedTuple):
    speaker: str
    text: str
    triplets: tuple[Attribute, ...] = ()


class Dialogue(NamedTuple):
    personas: list[Line]
    utterances: list[Line]

    def with_utterances(self, change: Callable[[Line], Line]) -> "Dialogue":
        return self._replace(utterances=list(map(change, self.utterances)))

    def relabelled(self, labels: "Labels") -> "Dialogue":
        """Each sentence that is in `labels` has those triplets in place of its own."""
        personas, utterances = (
            [line._replace(triplets=labels.get(plain(line.text), line.triplets)) for line in lines] for lines in self
        )
        return Dialogue(personas, utterances)


Labels = Mapping[str, tuple[Attribute, ...]]  # by the `plain` form of a sentence


def plain(sentence: str) -> str:
    """Its words alone, since the data sets space their punctuation differently."""
    return " ".join(re.findall(r"\w+", sentence.lower()))


def labels_of(rows: Iterable[tuple[str, Attribute]]) -> Labels:
    found: dict[str, dict[Attribute, None]] = defaultdict(dict)
    for sentence, triplet in rows:
        found[plain(sentence)][triplet] = None
    return {sentence: tuple(triplets) for sentence, triplets in found.items()}


def lines_of(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise InputError(f"{file} must be saved as UTF-8") from None


def dialogue_nli(data: Path | None) -> Labels:
    return labels_of(
        (row["ground_sentence"], Attribute(row["ground_head"], row["ground_reln"], row["ground_tail"]))
        for file in _files("dialogue-nli", data)
        for row in csv.DictReader(lines_of(file))
    )


def convai2(data: Path | None) -> list[Dialogue]:
    """Its utterances' triplets are left out: Wu et al. (2020) assigned them, and the construction replaces them."""
    dialogues = (dialogue for file in _files("convai2", data) for dialogue in read_dialogues(file))
    return [dialogue.with_utterances(lambda line: line._replace(triplets=())) for dialogue in dialogues]


def read_dialogues(file: Path) -> list[Dialogue]:
    dialogues: list[Dialogue] = []
    for number, text in enumerate(lines_of(file), 1):
        if not text.strip():
            continue
        try:
            line, turn = _parsed(text.strip())
        except (ValueError, SyntaxError):
            raise InputError(
                f"{file}:{number}: expected 'your persona: ', \"partner's persona: \" or a turn's number and a tab, "
                "then the text, and then any triplets, each after a tab, as ['i', 'have_pet', 'cat']"
            ) from None
        if not dialogues or (dialogues[-1].utterances and turn in (None, 1)):
            dialogues.append(Dialogue([], []))
        (dialogues[-1].personas if turn is None else dialogues[-1].utterances).append(line)
    if not (dialogues and dialogues[-1].utterances):
        raise InputError(f"{file} must end with a dialogue's turns")
    return dialogues


def _parsed(text: str) -> tuple[Line, int | None]:
    if not (found := _LINE.fullmatch(text)):
        raise ValueError
    turn = int(found["turn"]) if found["turn"] else None
    speaker = _PERSONA_OWNERS[found["owner"]] if turn is None else "BA"[turn % 2]
    return Line(speaker, " ".join(found["text"].split()), tuple(_triplets(found["triplets"]))), turn


def _triplets(cells: str) -> Iterator[Attribute]:
    for cell in cells.split("\t")[1:]:
        match ast.literal_eval(cell):
            case [str(subject), str(relation), str(value)]:
                yield Attribute(subject, relation, value)
            case _:
                raise ValueError


def _files(name: str, data: Path | None) -> list[Path]:
    return [locate(name, data) / file.name for file in dataset_named(name).files]
