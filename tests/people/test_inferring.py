"""`infer=True` and `--infer`, with the real people model."""

import json
import subprocess
import sys
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from personagraph import Conversation, Extractor, InputError, Memory, ModelError, OptionError, Turn, extract
from personagraph.people.model import PeopleModel
from personagraph.relations import RELATIONS

HOME = [
    ("Ana", "Can I stay up late tonight? Please, Mum?"),
    ("Ruth", "Not on a school night. Brush your teeth and go to bed."),
    ("Ana", "That's so unfair!"),
]
OFFICE = [
    ("Noor", "Could I take Friday off? I'll finish the audit first."),
    ("Felix", "Approved. Put it in the calendar, and send me your report before you go."),
    ("Noor", "Thanks, boss."),
]
STRANGERS = [
    ("Ivo", "Excuse me, does this bus go to the station?"),
    ("Wen", "It does, in about ten minutes."),
    ("Ivo", "Thank you. Have a good day."),
]
SMALL_TALK = [
    ("Ivo", "The forecast says that it will rain until the weekend, and then turn cold."),
    ("Wen", "That sounds about right for this time of year. The roads will be slow again."),
]


@pytest.fixture(scope="module")
def extractor():
    return Extractor(infer=True)


def talk(*parts):
    return Conversation(id="talk", turns=[Turn(speaker=speaker, text=text) for speaker, text in chain(*parts)])


def inferred(facts):
    """Each inferred relation, both ways round."""
    claims = {(fact.subject, fact.relation, fact.object) for fact in facts if fact.inferred}
    return claims | {(object_, RELATIONS[relation].inverse, subject) for subject, relation, object_ in claims}


def test_a_relation_that_no_one_states_is_inferred_once(extractor):
    facts = extractor.extract(talk(HOME))
    assert inferred(facts) == {("Ana", "parent", "Ruth"), ("Ruth", "child", "Ana")}
    [fact] = (each for each in facts if each.inferred)
    assert "Mum" in fact.evidence[0].text


def test_nothing_is_inferred_unless_asked():
    assert not inferred(extract(talk(OFFICE)))
    assert ("Noor", "boss", "Felix") in inferred(extract(talk(OFFICE), infer=True))


def test_strangers_are_not_related(extractor):
    assert not inferred(extractor.extract(talk(STRANGERS)))


def test_an_ordinary_word_is_no_person():
    facts = Extractor(infer=True, min_score=0).extract(talk(SMALL_TALK * 8, HOME))
    assert {name for name, _, _ in inferred(facts)} <= {"Ivo", "Wen", "Ana", "Ruth"}


def test_a_stated_fact_beats_an_inferred_one(extractor):
    facts = extractor.extract(talk(HOME, [("Ana", "Ruth is my aunt.")]))
    assert [(fact.relation, fact.inferred) for fact in facts if fact.object in ("Ana", "Ruth")] == [("relative", False)]


def test_an_assistant_is_no_one_and_its_words_show_nothing(extractor):
    turns = [("assistant" if speaker == "Ruth" else "user", text) for speaker, text in HOME]
    assert not inferred(extractor.extract(talk(turns)))


def test_speakers_labels_change_nothing_but_the_names(extractor):
    names = {"Ana": "Participant 7", "Ruth": "+44 7700 900123"}
    [fact] = extractor.extract(talk(HOME))
    [renamed] = extractor.extract(talk((names[speaker], text) for speaker, text in HOME))
    assert (renamed.subject, renamed.object, renamed.score) == (names[fact.subject], names[fact.object], fact.score)


def test_a_nickname_is_joined_to_its_owner(extractor):
    turns = [
        ("Katherine", "Can I stay up late tonight? Please, Mum?"),
        ("Ruth", "Not on a school night, Kitty. Brush your teeth and go to bed."),
        ("Katherine", "That's so unfair!"),
    ]
    assert inferred(extractor.extract(talk(turns))) == {("Katherine", "parent", "Ruth"), ("Ruth", "child", "Katherine")}


@pytest.mark.parametrize("before", [0, 60])
def test_a_long_conversation_is_covered_whole(extractor, before):
    bedtime = [("Ruth", "It's nine o'clock, Ana."), *HOME]  # or "Mum" would answer the last of the small talk
    facts = extractor.extract(talk(SMALL_TALK * before, bedtime * 10, SMALL_TALK * (60 - before)))
    assert inferred(facts) == {("Ana", "parent", "Ruth"), ("Ruth", "child", "Ana")}


def test_the_work_of_a_turn_does_not_grow(extractor, monkeypatch):
    sizes, encode = [], PeopleModel.encode

    def measured(model, lines, threads):
        sizes.append(sum(len(line.text) for line in lines))
        return encode(model, lines, threads)

    monkeypatch.setattr(PeopleModel, "encode", measured)
    stream = extractor.stream()
    for speaker, text in SMALL_TALK * 30:
        stream.add(speaker, text)
    assert len(sizes) == 60
    assert max(sizes[30:]) <= max(sizes[:30]) < 1500


@settings(max_examples=8)
@given(
    st.lists(
        st.sampled_from(
            [HOME, OFFICE, STRANGERS, [("Ana", "Ruth is my mother.")], [("Ivo", "and so on " * 170)], [("Wen", "👍")]]
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_stream_its_changes_and_bulk_work_all_agree(extractor, parts):
    conversation, stream, told = talk(*parts), extractor.stream("talk"), set()
    for turn in conversation.turns:
        changes = stream.add(turn.speaker, turn.text)
        told = told - {fact.id for fact in changes.removed} | {fact.id for fact in changes.added}
    [(_, in_bulk)] = extractor.extract_many([conversation])
    assert stream.facts == in_bulk == extractor.extract(conversation)
    assert told == {fact.id for fact in in_bulk}
    for quote in chain.from_iterable(fact.evidence for fact in in_bulk):
        assert quote.text == conversation.turns[quote.turn].text[quote.start : quote.end] != ""


def test_an_excluded_fact_does_not_show_in_inferred_evidence():
    turns = [("Ana", "Mum, I have diabetes, can you pick me up after school?"), HOME[1]]
    facts = Extractor(infer=True, exclude=["sensitive"], min_score=0.5).extract(talk(turns))
    assert any("█" in quote.text for fact in facts if fact.inferred for quote in fact.evidence)
    assert "diabetes" not in repr(facts)


def test_only_applies_to_inferred_facts():
    assert not Extractor(infer=True, only=["has_profession"]).extract(talk(HOME))


def test_the_command_marks_what_it_infers(run):
    transcript = "\n".join(f"{speaker}: {text}" for speaker, text in OFFICE)
    [fact] = json.loads(run("extract", "-", "--infer", "--format", "jsonl", input=transcript).stdout)["facts"]
    assert fact["inferred"]
    assert "(inferred)" in run("extract", "-", "--infer", input=transcript).stdout


def test_without_the_package_the_error_gives_its_command_and_terms():
    program = "import sys; sys.modules['personagraph_people'] = None; from personagraph.cli import main; main()"
    command = [sys.executable, "-c", program, "extract", "-", "--infer"]
    result = subprocess.run(command, input="Ana: Hi", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "pip install ./people-model" in result.stderr
    assert "non-commercial" in result.stderr


def test_a_folder_without_a_people_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match="reproduce people"):
        Extractor(infer=True, people_model=tmp_path)


def test_memory_does_not_drop_inferred_facts_in_silence(extractor):
    with pytest.raises(OptionError, match="infer"):
        Memory(":memory:", extractor=extractor)


@pytest.mark.parametrize(
    ("classes", "at_home", "at_work"),
    [
        (4, "family", "work"),
        (6, "family_generations", "work_ranks"),
        (13, "child_and_parent", "superior_and_subordinate"),
    ],
)
def test_the_kind_of_a_relationship(extractor, classes, at_home, at_work):
    kinds = extractor.relationship(talk(HOME), "Ana", "Ruth", classes=classes)
    assert (len(kinds), next(iter(kinds)), sum(kinds.values())) == (classes, at_home, pytest.approx(1))
    assert extractor.relationship(talk(HOME), "Ruth", "Ana", classes=classes) == pytest.approx(kinds, abs=1e-4)
    assert next(iter(extractor.relationship(talk(OFFICE), "noor", "felix", classes=classes))) == at_work


def test_a_relationship_over_several_conversations_is_their_mean(extractor):
    vague = talk([("Ana", "Is it raining?"), ("Ruth", "Not yet.")])
    apart = [extractor.relationship(each, "Ana", "Ruth")["family"] for each in (talk(HOME), vague)]
    together = extractor.relationship([talk(HOME), talk(STRANGERS), vague], "Ana", "Ruth")
    assert together["family"] == pytest.approx(sum(apart) / 2)


@pytest.mark.parametrize(
    ("names", "classes", "error", "message"),
    [
        (("Ana", "Zed"), 4, InputError, "'Zed' is not a speaker. Choose from: 'Ana', 'Ruth'"),
        (("Ana", "Ivo"), 4, InputError, "never speak near each other"),
        (("Ana", "Ruth"), 5, OptionError, "4, 6 or 13"),
    ],
)
def test_a_relationship_that_cannot_be_told(extractor, names, classes, error, message):
    with pytest.raises(error, match=message):
        extractor.relationship([talk(HOME), talk(STRANGERS)], *names, classes=classes)
