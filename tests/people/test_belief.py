"""The rules between the people model's clues and facts. The clues are given, so that each rule meets its case."""

import numpy as np
import pytest

from personagraph import Extractor, Turn
from personagraph.extraction.context import exchanges
from personagraph.facts import Evidence
from personagraph.people.belief import Belief
from personagraph.people.clues import Clue, Reading
from personagraph.people.model import people_model
from personagraph.people.names import company_in
from personagraph.people.scenes import Line
from personagraph.profile import Profile


def believed(transcript, *excerpts, owners=(), **options):
    """Each excerpt lists its clues, as "subject relation object turn score"."""
    turns = [Turn(speaker=line[:3], text=line[5:]) for line in transcript.split("|")]
    extractor, readings = Extractor(**options), []
    for number, excerpt in enumerate(excerpts):
        clues = [
            Clue(*claim, float(score), Evidence.of("c", int(at), turns[int(at)], 0, len(turns[int(at)].text)))
            for *claim, at, score in map(str.split, excerpt)
        ]
        pairs = {("Ana", "Tom"), *((clue.subject, clue.object) for clue in clues)}
        speakers = tuple(turn.speaker for turn in turns)
        readings.append(Reading(number, speakers, dict(owners), list({frozenset(each) for each in pairs}), clues))
    profile = Profile(extractor.selection, belief=Belief(0.8))
    profile.add([each for found in extractor.statements("c", list(exchanges(turns))) for each in found], readings)
    return [fact for fact in profile.facts if fact.inferred]


def claims(*arguments, **options):
    return [f"{fact.subject} {fact.relation} {fact.object}" for fact in believed(*arguments, **options)]


GREETINGS = "Ana: Hi.|Tom: Hello.|Raj: Morning."


@pytest.mark.parametrize(
    ("said", "relation", "stands"),
    [
        ("Nice day.", "spouse", True),
        ("I'm single.", "spouse", False),
        ("I'm divorced.", "partner", True),
        ("I have no kids.", "child", False),
        ("My husband Raj is a vet.", "partner", False),
        ("My husband Raj is a vet.|Ana: My ex-boyfriend was a chef.", "spouse", False),
        ("Tom and I just split up.", "partner", False),
        ("Tom used to be my boss.", "boss", False),
    ],
)
def test_what_is_stated_rules_out_a_later_clue(said, relation, stands):
    transcript = f"Ana: {said}|Tom: Good night."
    assert bool(claims(transcript, [f"Ana {relation} Tom {transcript.count('|')} 0.95"])) == stands


def test_a_person_is_not_taken_for_their_own_relative():
    assert claims("Ana: Priya's mother lives in Leeds.", ["Ana boss Priya 0 0.95"]) == ["Ana boss Priya"]


def test_no_one_is_in_two_couples():
    assert claims(GREETINGS, ["Ana spouse Tom 1 0.9", "Ana partner Raj 2 0.95"]) == ["Ana partner Raj"]


def test_clues_from_both_sides_make_one_fact_and_rivals_none():
    [fact] = believed(GREETINGS, ["Ana boss Tom 0 0.9"], ["Tom subordinate Ana 1 0.9"])
    assert [quote.turn for quote in fact.evidence] == [0, 1]
    assert not claims(GREETINGS, ["Ana boss Tom 0 0.95"], ["Ana subordinate Tom 1 0.95"])


@pytest.mark.parametrize(
    ("clues", "stands"),
    [(["0 0.9"], False), (["0 0.9", "0 0.9"], False), (["0 0.9", "1 0.9"], True), (["0 0.99"], True)],
)
def test_a_long_conversation_needs_a_surer_clue_or_another_turn(clues, stands):
    assert bool(claims(GREETINGS, *([f"Ana boss Tom {clue}"] for clue in clues), *[[]] * 8)) == stands


@pytest.mark.parametrize("owners", [{"Tom": "Tommy"}, {"Tommy": "Thomas", "Thomas": "Tom"}])
def test_nicknames_lead_to_the_speaker(owners):
    assert claims(GREETINGS, ["Ana boss Tommy 0 0.9"], owners=owners) == ["Ana boss Tom"]


def test_only_and_exclude_apply_to_both_directions():
    assert claims(GREETINGS, ["Tom subordinate Ana 0 0.9"], only=["boss"]) == ["Ana boss Tom"]
    assert claims(GREETINGS, ["Tom subordinate Ana 0 0.9"], exclude=["boss"]) == []


def test_an_echo_of_an_excluded_fact_is_masked():
    transcript = "Ana: I have diabetes.|Tom: Sweetheart, did you ask about diabetes?"
    [fact] = believed(transcript, ["Ana parent Tom 1 0.9"], exclude=["sensitive"])
    assert fact.evidence[0].text == "Sweetheart, did you ask about ████████?"


def company(lines, names):
    encoded = people_model(None).encode([Line((speaker,), text) for speaker, text in lines])
    return company_in(encoded._replace(names=np.where(encoded.scene.covering(names), 5.0, -5.0)))


@pytest.mark.parametrize(
    ("text", "tagged", "people"),
    [
        ("I gave it to Tom. Priya was out.", ["Tom", "Priya"], ["Tom", "Priya"]),
        ("Ask Dr. Osei, Tom or Tom Hale's wife.", ["Dr", "Osei", "Tom", "Hale"], ["Dr. Osei", "Tom Hale"]),
        ("Ask Noe\u0308l.", ["Noe\u0308l"], ["Noe\u0308l"]),
        ("Thanks, Ana.", ["Ana"], []),
    ],
)
def test_tagged_words_become_people(text, tagged, people):
    assert list(company([("Ana Silva", "Hi"), ("Ana Costa", text)], tagged).people)[2:] == people


def test_in_a_crowd_pairs_grow_with_the_people_and_a_name_meets_its_speaker():
    pairs = company([("first", "Ask Priya"), *((f"user{number}", "ok") for number in range(60))], ["Priya"]).pairs()
    assert ("first", "Priya") in pairs
    assert len(pairs) <= 62 * 8
