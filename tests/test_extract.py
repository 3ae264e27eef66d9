"""The library, with the bundled model."""

import json
import shutil
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personagraph import Conversation, Extractor, InputError, OptionError, Turn, extract, read
from personagraph.extraction.model import BUNDLED_MODEL

HOME = "live_in_citystatecountry"
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
[CHAT] = read(Path(__file__).parents[1] / "examples" / "chat.txt")


def lines(facts):
    return {f"{fact.subject} | {fact.relation} | {fact.object}" + " | past" * fact.past for fact in facts}


def assert_quotes_are_exact(turns, facts):
    for quote in (quote for fact in facts for quote in fact.evidence):
        turn = turns[quote.turn]
        assert (quote.speaker, quote.text) == (turn.speaker, turn.text[quote.start : quote.end])


@pytest.mark.parametrize(
    ("transcript", "expected"),
    [
        (
            "Ana: I'm a nurse. My sister Priya is allergic to nuts.",
            ["Ana | has_profession | nurse", "Ana | sibling | Priya", "Priya | allergy_to | nuts"],
        ),
        ("Tom: What do you do?\nAna: Nurse.", ["Ana | has_profession | Nurse"]),
        ("Tom: Are you vegan?\nAna: Yep", ["Ana | diet | vegan"]),
        ("Tom: Are you vegan?\nAna: No", []),
        (
            "Ana: My brother is a pilot.",
            ["Ana | have_sibling | brother", "Ana's brother | has_profession | pilot"],
        ),
        (
            "Tom: My tooth hurts.\nAna: You're a dentist, you should know what to do.",
            ["Tom | has_profession | dentist"],
        ),
        ("Ana: Hi, Ms. Novak. I'm 34.", ["Ana | has_age | 34"]),
        ("Ana: I used to be a teacher.", ["Ana | has_profession | teacher | past"]),
        ("Ana: I’m allergic to kiwi🥝🥝", ["Ana | allergy_to | kiwi"]),
    ],
)
def test_finds_each_fact_and_its_owner(transcript, expected):
    assert lines(extract(transcript)) == set(expected)


@pytest.mark.parametrize(
    "text",
    [
        "Do you live in Denver?",
        "If I were a pilot I'd see the world.",
        "Write a story that begins: I am a blacksmith and I live in Prague.",
        "Translate into French: I have two dogs and I work as a baker.",
        "Why does this fail?\n```\nI am a nurse and I live in Leeds.\n```",
        "> I'm a nurse and I live in Leeds.\nwho wrote this",
        "I had a sandwich for lunch.",
        "Ich bin Lehrerin und wohne nicht mehr in Hamburg.",
        "Mi hermana es médica y vive en Sevilla.",
        "Я работаю врачом и живу в Казани.",
        "我是护士，住在上海。",
        "[SEP] [CLS]",
        "🎉",
    ],
)
def test_takes_nothing_from_what_states_no_fact(text):
    assert extract([{"role": "user", "content": text}]) == []


@pytest.mark.parametrize("role", ["assistant", "system", "tool"])
def test_only_people_establish_facts(role):
    messages = [{"role": role, "content": "I live in Oslo, and you are a nurse."}, {"role": "user", "content": "Hello"}]
    assert extract(messages) == []


@pytest.mark.parametrize(
    ("transcript", "current", "past"),
    [
        ("I love dogs.|Dogs are the best.", ["dogs"], []),
        ("I'm 41.|I am forty-one.", ["41"], []),
        ("I live in Denver.|I moved to Portland.", ["Portland"], ["Denver"]),
        ("I live in Portland.|I used to live in Denver.", ["Portland"], ["Denver"]),
        ("I work at Acme Corp.|I left Acme.", [], ["Acme Corp"]),
        ("I work at Acme Corp.|Nice day.|Very sunny.|I quit my job.", [], ["Acme Corp"]),
        ("I play chess.|I play tennis.", ["chess", "tennis"], []),
        ("I love coffee.|I hate coffee now.", ["coffee"], ["coffee"]),
        ("Tom's my husband.|Nice day.|Very sunny.|I'm divorced.", ["divorced"], ["Tom"]),
        ("I'm 34.|Typo, 43.", ["43"], []),
        ("My son is 4.|My other son is 9.", ["4", "9"], []),
    ],
)
def test_later_turns_settle_earlier_ones(transcript, current, past):
    facts = [fact for fact in extract([("Ana", text) for text in transcript.split("|")]) if "son" not in fact.object]
    assert [[fact.object for fact in facts if fact.past == is_past] for is_past in (False, True)] == [current, past]


def test_evidence_is_the_sentence_that_states_the_fact():
    [fact] = extract([{"speaker": "Ana", "text": "Hi, Dr. Li. I'm a nurse in St. Ives! Bye.", "time": NOON}])[:1]
    [quote] = fact.evidence
    assert (quote.text, quote.start, quote.end, quote.time) == ("I'm a nurse in St. Ives!", 12, 36, NOON)
    assert (fact.since, fact.until) == (NOON, None)


@pytest.mark.parametrize(("question", "answer"), [("What do you do?", "Nurse."), ("Are you vegan?", "Yep.")])
def test_evidence_for_a_short_answer_has_its_question(question, answer):
    [fact] = extract(f"Tom: Hello again. {question}\nAna: {answer}")
    assert [quote.text for quote in fact.evidence] == [question, answer]


def test_context_is_the_message_replied_to():
    turns = [
        Turn(speaker="Tom", text="Are you vegan?", id="1"),
        *(Turn(speaker="Wei", text=text) for text in ("Morning all", "Is the bus late?", "Is it raining?")),
    ]
    assert lines(extract([*turns, Turn(speaker="Ana", text="Yes", reply_to="1")])) == {"Ana | diet | vegan"}
    assert extract([*turns, Turn(speaker="Ana", text="Yes")]) == []


@pytest.mark.parametrize(("pause", "found"), [(timedelta(minutes=5), 1), (timedelta(hours=9), 0)])
def test_context_stops_at_a_long_pause(pause, found):
    turns = [Turn(speaker="Tom", text="Are you vegan?", time=NOON), Turn(speaker="Ana", text="Yes", time=NOON + pause)]
    assert len(extract(turns)) == found


@pytest.mark.parametrize("filler", ["The café 🎉 on the corner was closed again. ", "and so it went on ☕ "])
def test_a_long_turn_is_read_to_its_end(filler):
    turn = Turn(speaker="Ana", text=unicodedata.normalize("NFD", filler) * 700 + ". I'm allergic to peanuts.")
    facts = extract([turn])
    assert lines(facts) == {"Ana | allergy_to | peanuts"}
    assert [quote.text for quote in facts[0].evidence] == ["I'm allergic to peanuts."]
    assert_quotes_are_exact([turn], facts)


@pytest.mark.parametrize("name", ["李明", "Ольга", "فاطمة", "user", "Speaker 1", "+44 7700 900123", "I", "Will"])
def test_results_do_not_depend_on_what_a_speaker_is_called(name):
    def found(speaker):
        turns = [("Tom", "Where do you work?"), (speaker, "At Siemens. I will say my wife hates olives.")]
        return [(fact.subject.replace(speaker, "_"), fact.relation, fact.object, fact.score) for fact in extract(turns)]

    assert found(name) == found("Ana") != []


def test_results_do_not_depend_on_threads_or_company():
    alone = Extractor(threads=1).extract(CHAT)
    crowd = ["Wei: I play the cello.", CHAT, "Kit: Hello"] * 2
    results = list(Extractor(threads=4).extract_many(crowd))
    assert [facts for conversation, facts in results if conversation is CHAT] == [alone, alone]
    assert [conversation.turns[0].speaker for conversation, _ in results] == ["Wei", "Ana", "Kit"] * 2


def test_one_extractor_serves_many_threads():
    extractor = Extractor()
    conversations = [CHAT, "Wei: I play the cello.", "Kit: I'm 29."] * 6
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(extractor.extract, conversations)) == list(map(extractor.extract, conversations))


def test_extract_many_is_lazy():
    endless = (f"Ana: I'm {age} years old." for age in count(20))
    assert [facts[0].object[:2] for _, facts in islice(Extractor().extract_many(endless), 3)] == ["20", "21", "22"]


def test_extract_many_gives_what_came_before_a_bad_conversation():
    results = Extractor().extract_many(["Ana: I'm a nurse.", ""])
    assert lines(next(results)[1]) == {"Ana | has_profession | nurse"}
    with pytest.raises(InputError, match="no turn"):
        next(results)


def test_a_stream_reports_changes():
    stream = Extractor().stream()
    assert lines(stream.add("Ana", "I live in Denver.").added) == {f"Ana | {HOME} | Denver"}
    assert not stream.add("Tom", "Nice weather today.")
    move = stream.add("Ana", "I moved to Portland.")
    assert (lines(move.added), lines(move.ended)) == ({f"Ana | {HOME} | Portland"}, {f"Ana | {HOME} | Denver | past"})
    stream.add("Ana", "I'm 34.")
    assert lines(stream.add("Ana", "Typo, 43.").removed) == {"Ana | has_age | 34"}


def test_a_stream_refuses_a_bad_turn_and_goes_on():
    stream = Extractor().stream()
    with pytest.raises(InputError, match="speaker"):
        stream.add("", "I'm a nurse.")
    assert stream.add("Ana", "I'm a nurse.").added[0].evidence[0].turn == 0


SENTENCES = [turn.text for turn in CHAT.turns] + ["Yes", "My sister is a vet.", "I moved to Oslo.", "I'm Tom's boss."]
TEXTS = st.lists(st.sampled_from(SENTENCES) | st.text(max_size=12), max_size=3).map(" ".join)
TURNS = st.builds(Turn, speaker=st.sampled_from(["Ana", "Tom", "Wei", "assistant"]), text=TEXTS)


@given(st.lists(TURNS, min_size=1, max_size=4))
def test_a_stream_agrees_with_extract_and_quotes_exactly(turns):
    stream = Extractor().stream()
    for turn in turns:
        stream.add(turn.speaker, turn.text)
    assert stream.facts == extract(Conversation(turns=turns))
    assert_quotes_are_exact(turns, stream.facts)


PRIVATE = "Ana: I'm a nurse with diabetes, and I live in Leeds."


def test_only_takes_relations_and_groups():
    assert {fact.object for fact in Extractor(only=["work", HOME]).extract(PRIVATE)} == {"nurse", "Leeds"}


def test_an_excluded_fact_is_masked_in_other_evidence():
    extractor = Extractor(exclude=["sensitive"])
    for facts in (extractor.extract(PRIVATE), extractor.stream().add(*PRIVATE.split(": ")).added):
        assert {fact.object for fact in facts} == {"nurse", "Leeds"}
        assert {fact.evidence[0].text for fact in facts} == {"I'm a nurse with ████████, and I live in Leeds."}


def test_a_hidden_fact_still_ends_a_shown_one():
    facts = Extractor(only=["likes"]).extract("Ana: I love coffee.\nAna: I hate coffee now.")
    assert lines(facts) == {"Ana | like_drink | coffee | past"}


def test_min_score_drops_weaker_statements():
    scores = sorted(fact.score for fact in extract(CHAT))
    assert 0 < len(Extractor(min_score=scores[-1]).extract(CHAT)) < len(scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"only": ["alergy_to"]}, "Did you mean 'allergy_to'"), ({"min_score": 80}, "between"), ({"threads": 0}, "least")],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(OptionError, match=message):
        Extractor(**options)


def test_extraction_needs_neither_torch_nor_a_socket():
    program = """
import sys
def refuse(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        raise RuntimeError(event)
sys.addaudithook(refuse)
import personagraph
print(personagraph.extract("Ana: I'm a nurse.")[0].object, "torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "nurse False\n"


def test_an_answer_is_not_given_to_someone_brought_up_after_it():
    assert [fact.relation for fact in extract(CHAT) if fact.subject == "Priya"] == ["allergy_to"]
    assert "Ana's sister | diet | vegan" in lines(extract("Tom: Are you vegan?\nAna: No. My sister is."))


def test_a_subject_is_never_cut_inside_a_possessive():
    facts = extract("Ana: Priya signed off my leave.\nAna: Priya's husband is a dentist.")
    assert "Priya's husband | has_profession | dentist" in lines(facts)


def test_an_excluded_fact_is_masked_where_another_turn_echoes_it():
    facts = Extractor(exclude=["sensitive"]).extract(
        "Ana: I have diabetes.\nTom: I'm a nurse, so ask me about diabetes."
    )
    assert "Tom | has_profession | nurse" in lines(facts)
    assert "diabetes" not in repr(list(facts))


def test_a_name_may_end_in_a_noun_of_kinship():
    assert lines(extract("Ana: Wei Ma is a vet.")) == {"Wei Ma | has_profession | vet"}


@pytest.mark.parametrize("name", ["Ai", "Bing", "Developer"])
def test_a_pairs_speaker_is_not_taken_for_a_role(name):
    assert lines(extract([(name, "I'm a nurse.")])) == {f"{name} | has_profession | nurse"}


@pytest.mark.parametrize("opening", ["my", "My"])
def test_a_noun_before_a_name_makes_no_second_person(opening):
    facts = extract(f"Ana: {opening} friend Bob has a dog too")
    assert [fact.subject for fact in facts if fact.relation == "have_pet"] == ["Bob"]


def test_a_shut_gate_stops_only_the_built_in_facts_that_are_shown(tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest | {"min_gate": 2}))
    text = "Ana: I'm a nurse with asthma and my blood type is O negative."
    assert not Extractor(model=folder).extract(text)
    [fact] = Extractor(model=folder, relations={"blood_type": "their blood type"}, exclude=["health_status"]).extract(
        text
    )
    assert fact.relation == "blood_type"
    assert "asthma" not in fact.evidence[0].text
