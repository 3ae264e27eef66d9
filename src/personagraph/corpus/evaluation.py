"""A model's candidates, judged against the labels of a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from personagraph.corpus.labelled import Example, Label, Verdict
from personagraph.extraction.decoding import Confidence
from personagraph.extraction.manifest import Manifest
from personagraph.extraction.model import FactModel
from personagraph.extraction.parallel import ordered_map, usable_cores
from personagraph.metrics import Tally
from personagraph.relations import RELATIONS
from personagraph.words import plain_words

_EMPTY_WORDS = frozenset("a an the my our your his her their of to in on at for with and s".split())


class Reading(NamedTuple):
    """What a model made of one example."""

    example: Example
    guesses: list[tuple[Label, Confidence]]


def read_examples(model: FactModel, examples: Iterable[Example]) -> Iterator[Reading]:
    """An example with users' relations in play is read for those alone, and any other for the built-in ones."""
    taught = {each.name for each in model.taught}

    def read(example: Example) -> Reading:
        looking = model.with_relations(each for each in example.own if each.name not in taught)
        asked = {each.name for each in example.own} or RELATIONS
        guesses = [
            (Label(window.text(subject), relation, window.text(value), status), confidence)
            for window, subject, relation, value, status, confidence in looking.candidates(example.exchange)
            if relation in asked
        ]
        return Reading(example, guesses)

    return ordered_map(read, examples, usable_cores())


def agrees(guess: Label, label: Label) -> bool:
    """The same relation and status, the same subject, and objects that share a word. An inverse reading counts too."""
    readings = [guess]
    if guess.relation in RELATIONS and (inverse := RELATIONS[guess.relation].inverse):
        readings.append(Label(guess.object, inverse, guess.subject, guess.status))
    return any(
        (reading.relation, reading.status) == (label.relation, label.status)
        and _telling_words(reading.subject) == _telling_words(label.subject)
        and not _telling_words(reading.object).isdisjoint(_telling_words(label.object))
        for reading in readings
    )


def judge(reading: Reading, manifest: Manifest, min_score: float) -> Verdict:
    """Each label can make one guess right. A further guess for the same label is neither right nor wrong."""
    verdict = Verdict(reading.example, [], [], list(reading.example.labels))
    for guess, confidence in reading.guesses:
        if manifest.score(guess.relation, confidence) < min_score:
            continue
        if found := next((label for label in verdict.missed if agrees(guess, label)), None):
            verdict.missed.remove(found)
            verdict.right.append(found)
        elif not any(agrees(guess, label) for label in verdict.right):
            verdict.wrong.append(guess)
    return verdict


def tally(verdicts: Iterable[Verdict]) -> Tally:
    return sum((Tally(len(each.right), len(each.wrong), len(each.missed)) for each in verdicts), Tally())


def tally_by_part(verdicts: list[Verdict]) -> dict[str, Tally]:
    built_in = [verdict for verdict in verdicts if not verdict.example.own]
    parts = {
        "built-in": built_in,
        "human-written": [verdict for verdict in built_in if verdict.example.human_written],
        "other": [verdict for verdict in built_in if not verdict.example.human_written],
        "custom": [verdict for verdict in verdicts if verdict.example.own],
    }
    return {name: tally(part) for name, part in parts.items() if part}


def tally_by_relation(verdicts: Iterable[Verdict]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for verdict in verdicts:
        for outcome in ("right", "wrong", "missed"):
            for label in getattr(verdict, outcome):
                tallies[label.relation] += Tally(**{outcome: 1})
    return {name: tallies[name] for name in (*RELATIONS, *sorted(tallies)) if name in tallies}


def _telling_words(phrase: str) -> set[str]:
    return set(plain_words(phrase)) - _EMPTY_WORDS or {phrase}
