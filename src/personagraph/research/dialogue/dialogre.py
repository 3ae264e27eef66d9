"""DialogRE (Yu et al. 2020), as dialogues."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from personagraph.corpus.dialogues import Dialogue, Pair, targets
from personagraph.datasets import locate
from personagraph.extraction.sentences import readable
from personagraph.people.labels import DIALOGRE
from personagraph.people.scenes import Line, Person, whole_words

Split = Literal["train", "dev", "test"]

_SPEAKER = re.compile(r"Speaker \d+")


@dataclass(frozen=True)
class Query:
    """An argument pair as the set gives it."""

    subject: str
    object: str
    triggers: dict[str, str]  # for each relation that holds; empty where it has none
    is_between_people: bool


@dataclass(frozen=True)
class Episode:
    turns: tuple[str, ...]  # with their speakers' labels, as the set gives them
    queries: tuple[Query, ...]
    dialogue: Dialogue  # its pairs are the queries, in order


def read_dialogre(data: Path | None, split: Split) -> list[Episode]:
    rows = json.loads((locate("dialogre", data) / f"{split}.json").read_text("utf-8"))
    return [_episode(turns, annotations) for turns, annotations in rows]


def queries_in(episodes: Iterable[Episode]) -> list[Query]:
    return [query for episode in episodes for query in episode.queries]


def _episode(turns: list[str], annotations: list[dict[str, Any]]) -> Episode:
    labelled = (turn.partition(":") for turn in turns)
    lines = tuple(Line(tuple(_SPEAKER.findall(label)), text.strip()) for label, _, text in labelled)
    text = "\n".join(readable(line.text) for line in lines)
    queries = tuple(map(_query, annotations))
    pairs = tuple(_pair(query, text) for query in queries)
    named = (each[side] for each in annotations for side in "xy" if each[f"{side}_type"] == "PER")
    names = dict.fromkeys(name for argument in named for name in _person(argument, text).names)
    return Episode(tuple(turns), queries, Dialogue(lines, pairs, tuple(names)))


def _query(annotation: dict[str, Any]) -> Query:
    relations = zip(annotation["r"], annotation["t"], strict=True)
    triggers = {relation: trigger for relation, trigger in relations if relation in DIALOGRE}
    return Query(annotation["x"], annotation["y"], triggers, annotation["x_type"] == annotation["y_type"] == "PER")


def _pair(query: Query, text: str) -> Pair:
    triggers = tuple(form for trigger in query.triggers.values() if trigger for form in _as_written(trigger, text))
    subject, object_ = _person(query.subject, text), _person(query.object, text)
    return Pair(subject, object_, targets(DIALOGRE, query.triggers), triggers if query.triggers else None)


def _person(argument: str, text: str) -> Person:
    return Person(speaker=argument) if _SPEAKER.fullmatch(argument) else Person(names=_as_written(argument, text))


def _as_written(phrase: str, text: str) -> tuple[str, ...]:
    """A few annotations differ from the text in case, or are part of a word."""
    if whole_words(phrase).search(text):
        return (phrase,)
    found = whole_words(phrase, re.I).findall(text) or re.findall(rf"\w*{re.escape(readable(phrase))}\w*", text, re.I)
    return tuple(dict.fromkeys(found))
