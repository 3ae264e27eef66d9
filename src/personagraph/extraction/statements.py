"""Candidates to statements, with their people and evidence."""

import re
from collections.abc import Iterator

from personagraph.extraction.decoding import Candidate
from personagraph.extraction.objects import value_at
from personagraph.extraction.sentences import Span, sentence_spans
from personagraph.extraction.subjects import person_at
from personagraph.extraction.windows import Passage
from personagraph.facts import Evidence, Statement
from personagraph.relations import Relation
from personagraph.words import plain_words

_SHORT_ANSWER_WORDS = 6
_FIRST_PERSON = frozenset({"i", "im", "my", "we", "our"})
_ASKS = re.compile(r"\?|^\W*(?:what|where|who|which|when|how|do|does|did|are|is|any|got|have)(?:s|\b)", re.I)
_EVIDENCE_MARGIN_CHARS = 500


def statement(candidate: Candidate, relation: Relation, score: float, conversation_id: str) -> Statement | None:
    """None where the candidate's subject is no one in particular, or its object says nothing."""
    subject = person_at(candidate.window, candidate.subject)
    value = value_at(candidate.window, candidate.object, relation)
    if not subject or not value or subject == value:
        return None
    return Statement(
        subject=subject,
        relation=candidate.relation,
        object=value,
        status=candidate.status,
        score=score,
        evidence=tuple(
            Evidence.of(conversation_id, each.number, each.turn, *span) for each, span in _evidence(candidate)
        ),
    )


def _evidence(candidate: Candidate) -> Iterator[tuple[Passage, Span]]:
    """The sentence that holds the object and, where that is a question or a short answer, the other of the pair."""
    *context, current = candidate.window.passages
    passage, first = candidate.window.slots[candidate.object[0]]
    _, last = candidate.window.slots[candidate.object[-1]]
    opening = _sentence(current, current.words[0].start, current.words[0].end)
    if not (first and last):
        yield current, (opening[0], _sentence(current, current.words[-1].start, current.words[-1].end)[1])
        return
    sentence = _sentence(passage, first.start, last.end)
    if passage is not current:
        yield passage, sentence
        yield current, opening
        return
    if sentence[0] == opening[0] and _is_short_answer(current.turn.text[slice(*sentence)]):
        yield from _last_question(context, current)
    yield current, sentence


def _sentence(passage: Passage, start: int, end: int) -> Span:
    """The whole sentences around `start:end`, within a margin, since some text has no full stops at all."""
    text = passage.turn.text
    spans = sentence_spans(text, max(start - _EVIDENCE_MARGIN_CHARS, 0), min(end + _EVIDENCE_MARGIN_CHARS, len(text)))
    touched = [span for span in spans if span[0] < end and start < span[1]]
    return touched[0][0], touched[-1][1]


def _is_short_answer(sentence: str) -> bool:
    words = plain_words(sentence)
    return len(words) <= _SHORT_ANSWER_WORDS and _FIRST_PERSON.isdisjoint(words)


def _last_question(context: list[Passage], answer: Passage) -> list[tuple[Passage, Span]]:
    questions = [
        (passage, _sentence(passage, start, end))
        for passage in context
        if passage.words and passage.turn.speaker != answer.turn.speaker
        for start, end in sentence_spans(passage.turn.text, passage.words[0].start, passage.words[-1].end)
        if _ASKS.search(passage.turn.text[start:end])
    ]
    return questions[-1:]
