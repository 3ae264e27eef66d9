"""Other names for the people of a dialogue, so that a model cannot learn a cast."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from personagraph.corpus.dialogues import Dialogue
from personagraph.people.scenes import Person
from personagraph.tables import rows

Forms = tuple[str, ...]  # a name, then its short forms

_WORD = re.compile(r"[A-Z][A-Za-z]+")
_NO_NAMES = frozenset(
    "Mr Mrs Ms Miss Dr Doctor Professor Sir Jr Junior Aunt Auntie Uncle Cousin Grandma Grandpa Nana Mom Mommy Dad "
    "Daddy Baby Big Little Old The Of And Man Guy Girl Boy Lady".split()
)
_KINDS = {tuple(row["forms"].split()): row["kind"] for row in rows(__file__)}
_FORMS = {form: forms for forms in _KINDS for form in forms}
_ALIKE: dict[tuple[str, bool], list[Forms]] = defaultdict(list)
for _forms, _kind in _KINDS.items():
    _ALIKE[_kind, len(_forms) > 1].append(_forms)


def renamed(dialogue: Dialogue, chance: np.random.Generator) -> Dialogue:
    """A name keeps its gender, and a short form stays short for its name. Unknown names become family names."""
    listed = {word for name in dialogue.names for word in _WORD.findall(name)} - _NO_NAMES
    chosen: dict[Forms, Forms] = {}

    def other(match: re.Match[str]) -> str:
        word = match[0].title() if match[0].isupper() else match[0]
        if word not in _FORMS and word not in listed:
            return match[0]
        forms = _FORMS.get(word, (word,))
        if forms not in chosen:
            alike = _ALIKE[_KINDS.get(forms, "family"), len(forms) > 1]
            free = [each for each in alike if each not in chosen.values()] or alike
            chosen[forms] = free[chance.integers(len(free))]
        form = chosen[forms][min(forms.index(word), len(chosen[forms]) - 1)]
        return form.upper() if match[0].isupper() else form

    def swapped(*texts: str) -> tuple[str, ...]:
        return tuple(_WORD.sub(other, text) for text in texts)

    def person(old: Person) -> Person:
        return old._replace(names=swapped(*old.names))

    return replace(
        dialogue,
        lines=tuple(line._replace(text=_WORD.sub(other, line.text)) for line in dialogue.lines),
        pairs=tuple(
            pair._replace(
                subject=person(pair.subject),
                object=person(pair.object),
                triggers=pair.triggers and swapped(*pair.triggers),
            )
            for pair in dialogue.pairs
        ),
        names=swapped(*dialogue.names),
    )
