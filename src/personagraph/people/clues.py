"""What one excerpt shows of its people."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from personagraph.extraction.sentences import sentence_spans
from personagraph.facts import Evidence
from personagraph.people.excerpts import Excerpt
from personagraph.people.labels import EVERYDAY, PLACES, SAME_PERSON
from personagraph.people.model import Encoded, Judgement, PeopleModel
from personagraph.people.names import Company, company_in
from personagraph.people.scenes import Line, Person, Scene

_RELATIONS = [label for label in EVERYDAY if label != SAME_PERSON]
_OUTPUTS = [PLACES[relation] for relation in _RELATIONS]
_LEAST_SCORE = 0.1
_SAME_PERSON_LOGIT = 1.0


class Clue(NamedTuple):
    subject: str
    relation: str
    object: str
    score: float
    evidence: Evidence


class Reading(NamedTuple):
    number: int  # the excerpt's
    speakers: tuple[str, ...]
    owners: dict[str, str]  # whose nickname each is
    pairs: list[tuple[str, str]]  # all that were judged
    clues: list[Clue]


def read_excerpt(model: PeopleModel, conversation_id: str, excerpt: Excerpt, threads: int = 1) -> Reading:
    """Encodes once. Only where a nickname is joined to its owner are the pairs judged a second time."""
    encoded = model.encode(lines_of(excerpt), threads)
    company = company_in(encoded)
    judgements = _judged(model, encoded, company, threads)
    if owners := _owners(company.people, judgements):
        judgements = _judged(model, encoded, company.joined(owners), threads)
    clues = []
    for (one, other), judgement in judgements.items():
        logits = np.stack([judgement.labels, judgement.labels_back])[:, _OUTPUTS]
        # Only a relation with no inverse can do better the other way round.
        is_back, relation = divmod(int(logits.round(4).argmax()), len(_RELATIONS))
        if (score := model.manifest.score(logits.max())) >= _LEAST_SCORE:
            subject, object_ = (other, one) if is_back else (one, other)
            evidence = _evidence(conversation_id, excerpt, encoded.scene, judgement)
            clues.append(Clue(subject, _RELATIONS[relation], object_, score, evidence))
    speakers = tuple(key for key, person in company.people.items() if person.speaker)
    return Reading(excerpt.number, speakers, owners, list(judgements), clues)


def lines_of(excerpt: Excerpt) -> list[Line]:
    return [Line((piece.turn.speaker,), piece.text) for piece in excerpt.pieces]


def _judged(model: PeopleModel, encoded: Encoded, company: Company, threads: int) -> dict[tuple[str, str], Judgement]:
    people, pairs = company.people, company.pairs()
    judgements = model.judge(encoded, [(people[one], people[other]) for one, other in pairs], threads)
    return dict(zip(pairs, judgements, strict=True))


def _owners(people: Mapping[str, Person], judgements: Mapping[tuple[str, str], Judgement]) -> dict[str, str]:
    """A nickname goes to its likeliest owner: a speaker, or else the longer name. Two speakers are never one."""
    owners: dict[str, str] = {}
    sameness = {pair: each.labels[PLACES[SAME_PERSON]] for pair, each in judgements.items()}
    for pair in sorted(sameness, key=sameness.__getitem__, reverse=True):
        owner, alias = sorted(pair, key=lambda key: (not people[key].speaker, -len(key)))
        is_free = not (people[alias].speaker or alias in owners or alias in owners.values())
        if is_free and sameness[pair] > _SAME_PERSON_LOGIT:
            owners[alias] = owners.get(owner, owner)
    return owners


def _evidence(conversation_id: str, excerpt: Excerpt, scene: Scene, judgement: Judgement) -> Evidence:
    """The trigger's sentence or, where there is no trigger, the turn that weighed most."""
    weights = np.exp(judgement.trigger - judgement.trigger.max()) * scene.is_text
    has_trigger, token = judgement.has_trigger > 0, weights.argmax()
    piece = excerpt.pieces[scene.line_of[token] if has_trigger else np.bincount(scene.line_of, weights).argmax()]
    start, end = piece.start, piece.start + len(piece.text)
    if has_trigger:
        sentences = sentence_spans(piece.turn.text, start, end)
        start, end = next(span for span in sentences if span[1] > piece.start + scene.starts[token])
    return Evidence.of(conversation_id, piece.number, piece.turn, start, end)
