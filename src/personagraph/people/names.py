"""Who is in an excerpt: its speakers, and the people that it names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from personagraph.extraction.sentences import Span, sentence_spans
from personagraph.extraction.subjects import is_pronoun
from personagraph.people.model import Encoded
from personagraph.people.scenes import Person
from personagraph.settling.cast import bearers_of
from personagraph.words import goes_by

_LETTERS = r"(?:[^\W\d_][\u0300-\u036f]*)+"  # an accent may be a character of its own
_NAME = re.compile(rf"{_LETTERS}(?:(?:\.? |[-.]|'(?![sSdD]\b|ll\b)){_LETTERS})*")
_WORD = re.compile(r"[\w\u0300-\u036f]+")
# In a chat that names no one, the tagger picks such words, which stand where a name would.
_NEVER_FIRST_IN_A_NAME = frozenset(
    """a the and but or if although because to of in on at up out is are was not nothing what why how when where which
    there let wait maybe well also just really hi hey hello bye oh ah ok okay yes yeah yep yup no nope wow lol haha
    cool awesome nice great good sure thanks sorry please""".split()
)
_MOST_PEOPLE_BETWEEN = 7  # in a roster or a crowded channel, all the pairs would take seconds


class Company(NamedTuple):
    people: dict[str, Person]  # under their label or their fullest name, with the speakers first
    appearances: list[str]  # each time that one of them speaks or is named

    def pairs(self) -> list[tuple[str, str]]:
        """Those who appear near each other, which in a small company is everyone."""
        recent: list[str] = []
        near: set[frozenset[str]] = set()
        for person in self.appearances:
            others = [each for each in recent if each != person][-_MOST_PEOPLE_BETWEEN - 1 :]
            near.update(frozenset((person, other)) for other in others)
            recent = [*others, person]
        return [pair for pair in combinations(self.people, 2) if frozenset(pair) in near]

    def joined(self, owners: Mapping[str, str]) -> "Company":
        """With the names of each that has an owner given to that owner."""
        whole = {key: person for key, person in self.people.items() if key not in owners}
        for alias, owner in owners.items():
            whole[owner] = whole[owner]._replace(names=whole[owner].names + self.people[alias].names)
        return Company(whole, [owners.get(each, each) for each in self.appearances])


def company_in(encoded: Encoded) -> Company:
    lines = encoded.scene.lines
    speakers = dict.fromkeys(speaker for line in lines for speaker in line.speakers)
    by_line = [
        [name for name in _names(encoded, place) if _is_one_person(name, list(speakers))] for place in range(len(lines))
    ]
    names = dict.fromkeys(name for own in by_line for name in own)
    bearers = bearers_of([*speakers, *names], speakers)
    people: dict[str, list[str]] = defaultdict(list, {speaker: [] for speaker in speakers})
    for name in names:
        people[bearers[name]].append(name)
    return Company(
        {key: Person(key if key in speakers else None, tuple(own)) for key, own in people.items()},
        [bearers[each] for line, own in zip(lines, by_line, strict=True) for each in (*line.speakers, *own)],
    )


def _is_one_person(name: str, speakers: Sequence[str]) -> bool:
    """Between Ana Silva and Ana Costa, "Ana" is neither, and no third person."""
    return name in speakers or sum(goes_by(speaker, name) for speaker in speakers) < 2


def _names(encoded: Encoded, line: int) -> Iterator[str]:
    """A word is part of a name if its first token is, so that no name is cut inside a word."""
    scene, text = encoded.scene, encoded.scene.lines[line].text
    tagged = set(scene.starts[(encoded.names > 0) & scene.is_text & (scene.line_of == line)].tolist())
    for sentence in sentence_spans(text, 0, len(text)) if tagged else ():
        runs: list[Span] = []
        for word in _WORD.finditer(text, *sentence):
            if word.start() in tagged:
                if runs and word.start() - runs[-1][1] <= 2 and _NAME.fullmatch(text, runs[-1][0], word.end()):
                    runs[-1] = runs[-1][0], word.end()
                elif not (is_pronoun(word[0]) or word[0].casefold() in _NEVER_FIRST_IN_A_NAME):
                    runs.append(word.span())
        yield from (text[start:end] for start, end in runs if end - start > 1 and _NAME.fullmatch(text, start, end))
