"""Labels to the tags that the model should give."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from personagraph.corpus.labelled import Label
from personagraph.extraction.tags import MAX_SUBJECT_WORDS, STATUSES, Flag, Tags
from personagraph.extraction.windows import Window
from personagraph.relations import RELATIONS

_RELATION_COLUMNS = {name: column for column, name in enumerate(RELATIONS, 1)}

Advice = NDArray[np.float16]
"""A teacher's probabilities of the relations, a row for each slot. A row's sum is its share of the target."""


class Target(NamedTuple):
    """The tags of one object. Where its subject is written more than once, pointing to any of them is right."""

    slots: range
    relations: list[str]
    status: int
    subjects: list[list[range]]


class Lesson(NamedTuple):
    window: Window
    targets: list[Target]
    unsure: list[int]  # slots that repeat an object, and may be the ones that its label meant
    built_in: bool  # whether it is labelled for the built-in relations
    advice: Advice | None = None

    def tags(self) -> Tags[NDArray[np.float32]]:
        """Target distributions. A row of zeros teaches nothing."""
        size = len(self.window.slots)
        widths = (len(RELATIONS) + 1, len(Flag), len(STATUSES), size, MAX_SUBJECT_WORDS)
        tags = Tags(*(np.zeros((size, width), np.float32) for width in widths))
        tags.relation[:, 0] = self.built_in
        tags.relation[self.unsure] = 0
        for slots, relations, status, subjects in self.targets:
            rows = slice(slots.start, slots.stop)
            tags.relation[rows] = 0
            if columns := [_RELATION_COLUMNS[name] for name in relations if name in RELATIONS and self.built_in]:
                tags.relation[rows, columns] = 1 / len(columns)
            tags.flags[slots.start, Flag.BEGINS_OBJECT] = 1
            tags.flags[slots[-1], Flag.ENDS_OBJECT] = 1
            tags.flags[rows, Flag.SECOND_RELATION] = len(relations) > 1
            tags.flags[rows, Flag.SECOND_SUBJECT] = len(subjects) > 1
            tags.status[rows, status] = 1
            for number, mentions in enumerate(subjects[:2], 1):
                for mention in mentions:
                    tags.subject[rows, mention[-1]] = number
                    tags.subject_length[mention[-1]] = np.arange(MAX_SUBJECT_WORDS) == len(mention) - 1
        if self.advice is not None:
            share, is_labelled = (each.sum(-1, np.float32, keepdims=True) for each in (self.advice, tags.relation))
            tags.relation[:] = (1 - share).clip(0) * tags.relation + is_labelled * self.advice
        return tags

    def matches(self, names: list[str], relation_tags: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each slot and each of the relations `names`: 1 in its object, -1 outside it, and 0 if that is unknown."""
        matches = np.full((len(self.window.slots), len(names)), -1, np.float32)
        matches[self.unsure] = 0
        for slots, relations, *_ in self.targets:
            matches[slots] = [1 if name in relations else -1 for name in names]
        labelled_for_built_in = relation_tags.sum(-1, keepdims=True) > 0
        matches[~labelled_for_built_in & np.array([name in RELATIONS for name in names], bool)] = 0
        return matches


class Unit(NamedTuple):
    """Lessons that stay in one batch, with the descriptions of the relations that they put in play."""

    lessons: list[Lesson]
    descriptions: dict[str, Window]

    @property
    def tokens(self) -> int:
        windows = [*(lesson.window for lesson in self.lessons), *self.descriptions.values()]
        return sum(len(window.tokens) for window in windows)


def lesson(window: Window, labels: list[Label], built_in: bool) -> Lesson:
    """Place `labels` on `window`. One whose subject or object lies outside it is left out."""
    placed: dict[range, list[Label]] = defaultdict(list)
    repeats: set[int] = set()
    for label in labels:
        places = _object_places(window, label)
        if not places or not _subject_places(window, label.subject):
            continue
        repeats.update(*places)
        taken = {slot for place in placed for slot in place}
        free = [place for place in places if taken.isdisjoint(place)]
        if usable := free or [place for place in places if place in placed]:
            placed[usable[0]].append(label)
    targets = [_target(window, slots, labels) for slots, labels in placed.items()]
    return Lesson(window, targets, sorted(repeats), built_in)


def _target(window: Window, slots: range, labels: list[Label]) -> Target:
    first = labels[0]
    alike = [label for label in labels if label.status == first.status]
    relations = {label.relation for label in alike if label.subject == first.subject}
    subjects = dict.fromkeys(label.subject for label in alike if label.relation == first.relation)
    return Target(
        slots,
        sorted(relations),
        STATUSES.index(first.status),
        [_subject_places(window, subject) for subject in subjects],
    )


def _subject_places(window: Window, subject: str) -> list[range]:
    markers = _markers(window, subject)
    if subject == window.passages[-1].turn.speaker:
        return markers[-1:]
    # A one-letter label would match the words "A" and "I".
    mentions = _mentions(window, subject) if len(subject) > 1 else []
    return markers + [mention for mention in mentions if len(mention) <= MAX_SUBJECT_WORDS]


def _object_places(window: Window, label: Label) -> list[range]:
    """Where the object stands in the latest passage that has it."""
    places = _mentions(window, label.object) or _markers(window, label.object)
    latest = window.slots[places[-1].start].passage if places else None
    if latest is not window.passages[-1] and latest and latest.number == window.passages[-1].number:
        return []  # it belongs to an earlier piece of the same turn
    return [place for place in places if window.slots[place.start].passage is latest]


def _markers(window: Window, speaker: str) -> list[range]:
    return [
        range(index, index + 1)
        for index, (passage, word) in enumerate(window.slots)
        if word is None and passage.turn.speaker == speaker
    ]


def _mentions(window: Window, phrase: str) -> list[range]:
    mentions = []
    for first, (passage, opening) in enumerate(window.slots):
        if opening and passage.turn.text.startswith(phrase, opening.start):
            mentions += [
                range(first, last + 1)
                for last, (other, closing) in enumerate(window.slots[first:], first)
                if other is passage and closing and closing.end == opening.start + len(phrase)
            ]
    return mentions
