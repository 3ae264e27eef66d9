"""Tags to candidate statements, each with the probabilities behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from personagraph.extraction.tags import STATUSES, Flag, Tags
from personagraph.extraction.windows import Window
from personagraph.facts import Status

Probabilities = NDArray[np.float32]
Choice = TypeVar("Choice")

_LEAST_PRESENCE = 0.1
_LEAST_POINTER = 0.02
_LEAST_LOGIT = -3.0
_RULED_OUT = -30.0
_LEAST_FLAG = 1e-4
_JOINING_BONUS = 2.0


class Confidence(NamedTuple):
    """The probability of each decision that makes up a candidate. Calibration turns them into one score."""

    peak_presence: float
    mean_presence: float
    relation: float
    subject: float
    status: float
    wanted: float  # that the words hold a second relation or subject; 1 for the first


class Candidate(NamedTuple):
    window: Window
    subject: range
    relation: str
    object: range
    status: Status
    confidence: Confidence


def decode(window: Window, tags: Tags[Probabilities], relations: Sequence[str]) -> Iterator[Candidate]:
    """The candidates of the built-in relations."""
    presence = 1 - tags.relation[:, 0]
    for slots in _objects(window, presence, tags.flags[:, Flag.BEGINS_OBJECT]):
        shares = tags.relation[slots, 1:].sum(0) / presence[slots].sum()
        ranked = [(relations[index], float(shares[index])) for index in np.argsort(-shares)[:2]]
        yield from _candidates(window, tags, slots, presence[slots], ranked)


def decode_described(
    window: Window,
    tags: Tags[Probabilities],
    logits: Probabilities,
    relations: Sequence[str],
    least_logit: float = _LEAST_LOGIT,
) -> Iterator[Candidate]:
    """The candidates of described relations, likeliest first. `logits` has a column for each of `relations`."""
    # A turn that gives a value of its own is not agreeing to one in the turns before it.
    is_context = np.array([slot.passage is not window.passages[-1] for slot in window.slots])
    logits = np.where(is_context[:, None] & (logits[~is_context].max(0) > 0), _RULED_OUT, logits)
    taken: set[int] = set()
    best = logits.max(1)
    for peak in sorted(np.flatnonzero(best > least_logit).tolist(), key=lambda slot: -best[slot]):
        column = logits[peak].argmax()
        slots = _grown(window, peak, logits[:, column], tags.flags)
        if taken.isdisjoint(slots):
            taken.update(range(slots.start - 1, slots.stop + 1))  # a neighbour is a scrap of the same value
            share = 1 / np.exp(logits[peak] - best[peak]).sum()
            presence = np.exp(-np.logaddexp(0, -logits[slots, column]))
            yield from _candidates(window, tags, slots, presence, [(relations[column], float(share))])


def without_strays(candidates: list[Candidate]) -> list[Candidate]:
    """Someone whom the turn brings up to say something new of them does not also get a value from the turns before.

    To "Are you vegan?", "No, my sister is" has no other object, but "Yes. My sister is a vet" has.
    """

    def in_turn(candidate: Candidate, slots: range) -> bool:
        passage, word = candidate.window.slots[slots.start]
        return word is not None and passage is candidate.window.passages[-1]

    brought_up = {
        each.subject[-1]
        for each in candidates
        if in_turn(each, each.subject) and in_turn(each, each.object) and each.confidence.peak_presence > 0.5
    }
    return [
        each
        for each in candidates
        if each.subject[-1] not in brought_up
        or in_turn(each, each.object)
        or not each.window.slots[each.object.start].word
    ]


def _candidates(
    window: Window, tags: Tags[Probabilities], slots: range, presence: Probabilities, relations: list[tuple[str, float]]
) -> Iterator[Candidate]:
    weights = presence / presence.sum()
    flags, status = weights @ tags.flags[slots], weights @ tags.status[slots]
    subjects = _subjects(window, weights @ tags.subject[slots], tags.subject_length)
    for (relation, sure_of_relation, relation_wanted), (subject, sure_of_subject, subject_wanted) in product(
        _chosen(relations, flags[Flag.SECOND_RELATION]), _chosen(subjects, flags[Flag.SECOND_SUBJECT])
    ):
        confidence = Confidence(
            float(presence.max()),
            float(presence.mean()),
            sure_of_relation,
            sure_of_subject,
            float(status.max()),
            relation_wanted * subject_wanted,
        )
        yield Candidate(window, subject, relation, slots, STATUSES[status.argmax()], confidence)


def _grown(window: Window, peak: int, logits: Probabilities, flags: Probabilities) -> range:
    """The object around `peak`. A word joins unless the odds of a boundary before it, and its own low logit, forbid."""
    clipped = flags.clip(_LEAST_FLAG, 1 - _LEAST_FLAG)
    odds = np.log(clipped / (1 - clipped))
    boundary_after = odds[:-1, Flag.ENDS_OBJECT] + odds[1:, Flag.BEGINS_OBJECT]

    def joins(slot: int, left: int) -> bool:
        are_words = 0 <= slot < len(logits) and window.slots[slot].word and window.slots[peak].word
        return bool(are_words and logits[peak] - logits[slot] + boundary_after[left] < _JOINING_BONUS)

    first = last = peak
    while joins(first - 1, left=first - 1):
        first -= 1
    while joins(last + 1, left=last):
        last += 1
    return range(first, last + 1)


def _objects(window: Window, presence: Probabilities, begins: Probabilities) -> Iterator[range]:
    """Runs of words that may be an object, each cut back to those near its peak."""
    runs: list[list[int]] = []
    for index in np.flatnonzero(presence > _LEAST_PRESENCE).tolist():
        joins = runs and runs[-1][-1] == index - 1 and window.slots[index - 1].word and window.slots[index].word
        if joins and begins[index] < 0.5:
            runs[-1].append(index)
        else:
            runs.append([index])
    for run in runs:
        strong = np.flatnonzero(presence[run] >= presence[run].max() / 2)
        yield range(run[strong[0]], run[strong[-1]] + 1)


def _subjects(window: Window, pointers: Probabilities, lengths: Probabilities) -> list[tuple[range, float]]:
    """Possible subjects, best first. Mentions that read the same pool their probability."""
    mentions: dict[str, list[tuple[float, range]]] = defaultdict(list)
    for last in np.flatnonzero(pointers > _LEAST_POINTER).tolist():
        first, earliest = last, last - lengths[last].argmax()
        while first > earliest and window.slots[first].word and window.slots[first - 1].word:
            first -= 1
        slots = range(first, last + 1)
        mentions[window.text(slots).casefold()].append((float(pointers[last]), slots))
    pooled = [(max(found, key=lambda one: one[0])[1], sum(share for share, _ in found)) for found in mentions.values()]
    return sorted(pooled, key=lambda subject: -subject[1])


def _chosen(ranked: list[tuple[Choice, float]], second_wanted: float) -> list[tuple[Choice, float, float]]:
    """The best choice, or the best two, which then share the probability that one alone would have."""
    if second_wanted < 0.5 or len(ranked) < 2:
        return [(choice, share, 1.0) for choice, share in ranked[:1]]
    (first, first_share), (second, second_share) = ranked[:2]
    return [
        (first, min(2 * first_share, first_share + second_share), 1.0),
        (second, 2 * second_share, float(second_wanted)),
    ]
