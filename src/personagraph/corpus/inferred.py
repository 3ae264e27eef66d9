"""Conversations in which relations show, as corpus/inferred/LABELLING.md describes them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, permutations
from pathlib import Path
from typing import NamedTuple

from personagraph.conversation import Turn
from personagraph.corpus.dialogues import Dialogue, Pair, targets
from personagraph.corpus.files import corpus_files, numbered_lines
from personagraph.corpus.labelled import is_dev_text
from personagraph.errors import InputError
from personagraph.extraction.sentences import readable
from personagraph.people.labels import EVERYDAY, INVERSES, SAME_PERSON
from personagraph.people.scenes import Line, Person, whole_words


class Link(NamedTuple):
    subject: str
    relation: str
    object: str
    trigger: str = ""


@dataclass
class Sketch:
    """A conversation with everyone in it, and every relation between them."""

    turns: list[Turn] = field(default_factory=list)
    people: dict[str, tuple[str, ...]] = field(default_factory=dict)  # with the names by which the text calls them
    links: list[Link] = field(default_factory=list)

    @property
    def is_dev(self) -> bool:
        return is_dev_text(turn.text for turn in self.turns)

    @property
    def text(self) -> str:
        return "\n".join(readable(turn.text) for turn in self.turns)

    def dialogue(self) -> Dialogue:
        lines = tuple(Line((turn.speaker,), turn.text) for turn in self.turns if turn.role == "person")
        speakers = {turn.speaker for turn in self.turns}
        people = {key: Person(key if key in speakers else None, names) for key, names in self.people.items()}
        pairs = [self._pair(*keys, people) for keys in permutations(people, 2)]
        names = tuple(name for names in self.people.values() for name in names)
        return Dialogue(lines, (*pairs, *_aliases(list(people.values()))), names, has_all_names=True)

    def _pair(self, subject: str, object_: str, people: dict[str, Person]) -> Pair:
        links = [link for link in self.links if {link.subject, link.object} == {subject, object_}]
        true = {link.relation if link.subject == subject else INVERSES.get(link.relation) for link in links}
        triggers = tuple(link.trigger for link in links) if links else None
        return Pair(people[subject], people[object_], targets(EVERYDAY, true), triggers)


def _aliases(people: list[Person]) -> Iterator[Pair]:
    """A name taken from its owner, and set against everyone: which of them it belongs to."""
    for owner in people:
        for name in owner.names:
            rest = tuple(each for each in owner.names if each not in name and name not in each)
            if rest or owner.speaker:
                for other in people:
                    known = owner._replace(names=rest) if other is owner else other
                    yield Pair(known, Person(names=(name,)), {SAME_PERSON: float(other is owner)})


def read_sketches(folder: Path) -> list[Sketch]:
    sketches = []
    for file in corpus_files(folder):
        for is_filled, lines in groupby(numbered_lines(file), lambda numbered: bool(numbered[1])):
            if is_filled:
                sketches.append(_sketch(file, list(lines)))
    return sketches


def _sketch(file: Path, lines: list[tuple[int, str]]) -> Sketch:
    sketch = Sketch()
    for number, line in lines:
        try:
            _add_line(sketch, line)
        except InputError as error:
            raise InputError(f"{file}:{number}: {error}") from None
    listed = {name for names in sketch.people.values() for name in names}
    for speaker in {turn.speaker for turn in sketch.turns if turn.role == "person"}:
        own = (word for word in re.findall(r"[^\W\d_]{2,}", speaker) if word not in ("user", "Speaker"))
        said = (name for word in own for name in whole_words(word, re.I).findall(sketch.text))
        is_name = (name for name in said if name not in listed and (name[0].isupper() or name in speaker))
        sketch.people[speaker] += tuple(dict.fromkeys(is_name))
    return sketch


def _add_line(sketch: Sketch, line: str) -> None:
    fields = [each.strip() for each in line[2:].split("|")]
    if line.startswith("+ "):
        names = fields[fields[0] in sketch.people :]
        _check_said(names, sketch)
        sketch.people[fields[0]] = tuple(names)
    elif line.startswith("> "):
        if len(fields) not in (3, 4) or fields[1] not in EVERYDAY:
            raise InputError("expected '> subject | relation between people | object', and then at most a trigger")
        link = Link(*fields)
        if unknown := {link.subject, link.object} - set(sketch.people):
            raise InputError(f"{unknown.pop()!r} neither speaks nor opens a '+' line")
        _check_said(fields[3:], sketch)
        sketch.links.append(link)
    else:
        speaker, _, text = line.partition(": ")
        if not (speaker and text):
            raise InputError("expected 'Speaker: text', '+ name' or '> subject | relation | object'")
        sketch.turns.append(turn := Turn(speaker=speaker, text=text))
        if turn.role == "person":
            sketch.people.setdefault(speaker, ())


def _check_said(phrases: list[str], sketch: Sketch) -> None:
    for phrase in phrases:
        if not whole_words(phrase).search(sketch.text):
            raise InputError(f"{phrase!r} is not in this conversation")
