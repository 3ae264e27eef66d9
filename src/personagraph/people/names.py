"""Who is in an excerpt: its speakers, and the people that it names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby

import numpy as np

from personagraph.people.model import Encoded
from personagraph.people.scenes import Person
from personagraph.settling.cast import bearers_of

_NAME = re.compile(r"[^\W\d_]+(?:(?:\.? |[-.]|'(?![sSdD]\b|ll\b))[^\W\d_]+)*")
_WORD = re.compile(r"\w+")


def people_in(encoded: Encoded) -> dict[str, Person]:
    """Each person under their label or their fullest name, in order of appearance with the speakers first."""
    speakers = dict.fromkeys(speaker for line in encoded.scene.lines for speaker in line.speakers)
    names = dict.fromkeys(_names(encoded))
    bearers = bearers_of([*speakers, *names], speakers)
    people: dict[str, list[str]] = defaultdict(list, {speaker: [] for speaker in speakers})
    for name in names:
        people[bearers[name]].append(name)
    return {key: Person(key if key in speakers else None, tuple(own)) for key, own in people.items()}


def joined(people: Mapping[str, Person], owners: Mapping[str, str]) -> dict[str, Person]:
    """`people`, with the names of each that has an owner given to that owner."""
    whole = {key: person for key, person in people.items() if key not in owners}
    for alias, owner in owners.items():
        whole[owner] = whole[owner]._replace(names=whole[owner].names + people[alias].names)
    return whole


def _names(encoded: Encoded) -> Iterator[str]:
    """A word is part of a name if its first token is, so that no name is cut inside a word."""
    scene = encoded.scene
    tagged = np.flatnonzero((encoded.names > 0) & scene.is_text)
    for line, tokens in groupby(tagged, scene.line_of.__getitem__):
        text, starts = scene.lines[line].text, {scene.starts[token] for token in tokens}
        runs: list[tuple[int, int]] = []
        for word in _WORD.finditer(text):
            if word.start() in starts:
                goes_on = runs and _NAME.fullmatch(text, runs[-1][0], word.end()) and word.start() - runs[-1][1] <= 2
                runs.append((runs.pop()[0] if goes_on else word.start(), word.end()))
        yield from (text[start:end] for start, end in runs if end - start > 1 and _NAME.fullmatch(text, start, end))
