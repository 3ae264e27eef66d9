"""What a report's file holds, and so gives away."""

import json
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import chat, fact, quote
from typer.testing import CliRunner

from personagraph import Extractor, Facts, InputError, Memory, OptionError, Report, Statement, extract
from personagraph.cli import app

ILL = """Tom: How was the weekend?
Ana: I have diabetes. The clinic kept me in until Monday.
Ana: I'm a nurse, and I'm allergic to peanuts. That makes lunch a pain.
Tom: Is a DIABETIC allowed cake? No peanut in it.
Tom: I live in Leeds.
"""


def content(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


def held(report):
    return [message["text"] for section in content(report.html)["sections"] for message in section["messages"]]


def hidden(value, *evidence, score=0.3):
    return Statement(subject="Ana", relation="health_status", object=value, score=score, evidence=evidence)


def test_it_holds_the_turns_around_the_evidence_and_the_rest_only_when_asked():
    talk = chat(*(("Ana", f"Turn {number}. More.") for number in range(9)))
    facts = Facts([fact("Ana", "has_age", "4", quote(talk, 4, "Turn 4."))], conversation=talk)
    everything = [turn.text for turn in talk.turns]
    assert held(Report(facts)) == everything[2:7]
    assert held(Report(facts, context=1)) == everything[3:6]
    assert held(Report(facts, context=0)) == ["Turn 4."]
    assert held(Report(facts, whole_chat=True)) == everything
    assert Report(facts).holdings == "words from 5 of 9 messages"


def test_a_long_turn_is_cut_around_its_quote():
    talk = chat(("Tom", "Opening " + "word " * 500 + "ending"), ("Ana", "far " * 500 + "I'm 4. " + "off " * 500))
    before, around = held(Report(Facts([fact("Ana", "has_age", "4", quote(talk, 1, "I'm 4."))], conversation=talk)))
    assert re.fullmatch(r"Opening (word ){50,60}…", before)
    assert re.fullmatch(r"… (far ){70,75}I'm 4\. (off ){70,75}…", around)


@pytest.mark.parametrize("options", [{}, {"whole_chat": True}])
def test_an_excluded_fact_shows_neither_in_its_own_turn_nor_in_an_echo(options):
    report = Report(Extractor(exclude=["sensitive"]).extract(ILL), **options)
    assert held(report) == [
        "How was the weekend?",
        "I'm a nurse, and I'm allergic to ███████.",
        "Is a ████████ allowed cake? No ██████ in it.",
        "I live in Leeds.",
    ]
    assert not re.search("diabet|peanut|clinic|lunch", report.html, re.IGNORECASE)


def test_excluded_words_are_masked_in_values_titles_and_other_conversations():
    first, second = chat(("Ana", "I have Ménière's disease.")), chat(("Tom", "I fear Meniere's."), id="meniere club")
    results = [
        (second, Facts([fact("Tom", "scared_of", "Meniere's", quote(second, 0))], conversation=second)),
        (first, Facts([], conversation=first, excluded=[hidden("Ménière's disease", quote(first, 0))])),
    ]
    [section] = content(Report(results).html)["sections"]
    assert (section["title"], section["chats"]) == ("███████ club", ["███████ club"])
    assert (section["facts"][0]["value"], section["messages"][0]["text"]) == ("███████'s", "I fear ███████'s.")


def test_a_faint_guess_is_masked_too_unless_a_shown_fact_has_its_words():
    talk = chat(("Ana", "Gout, or Glasgow."), ("Tom", "Gout? I live in Glasgow."))
    guesses = [hidden(value, quote(talk, 0), score=0.05) for value in ("Gout", "Glasgow")]
    home = fact("Tom", "live_in_citystatecountry", "Glasgow", quote(talk, 1))
    assert held(Report(Facts([home], conversation=talk, excluded=guesses))) == ["████? I live in Glasgow."]


def test_facts_that_do_not_know_what_was_left_out_give_their_quotes_alone():
    [(conversation, facts)] = Extractor(exclude=["sensitive"]).extract_many([ILL])
    quotes = ["I'm a nurse, and I'm allergic to ███████.", "I live in Leeds."]
    assert held(Report([(conversation, list(facts))])) == quotes
    assert b"diabet" not in pickle.dumps(facts).lower()
    assert pickle.loads(pickle.dumps(facts)) == facts


def test_a_masked_quote_is_not_unmasked_by_its_turn_or_by_another_quote():
    talk = chat(("Ana", "I'm 4 with gout. Gout hurts."))
    plain = quote(talk, 0, "I'm 4 with gout.")
    masked = plain.model_copy(update={"text": "I'm 4 with ████."})
    facts = Facts([fact("Ana", "has_age", "4", plain), fact("Ana", "own", "it", masked)], conversation=talk)
    assert held(Report(facts)) == ["I'm 4 with ████."]


def test_passwords_and_card_numbers_near_the_evidence_are_masked():
    facts = extract("Tom: The wifi password is tulip42\nAna: I'm a nurse.\nTom: Pay with 4111 1111 1111 1111")
    assert held(Report(facts)) == ["The wifi password is ███████", "I'm a nurse.", "Pay with " + "█" * 19]


def test_a_memory_gives_quotes_alone_and_nothing_forgotten():
    with Memory(":memory:") as memory:
        memory.add(ILL, user_id="u42", conversation_id="march")
        [allergy] = memory.facts(user_id="u42", relation="allergy_to")
        memory.forget(user_id="u42", fact_id=allergy.id)
        report = Report(memory.facts(user_id="u42"))
    assert held(report) == ["I have diabetes.", "I'm a nurse, and I'm allergic to ███████.", "I live in Leeds."]
    assert "peanut" not in report.html


@given(st.data(), st.sampled_from([0, 2]))
def test_every_highlight_is_its_quote(data, context):
    text = data.draw(st.text("ab 😀\n", min_size=1, max_size=30)) * data.draw(st.sampled_from([1, 100]))
    talk, offsets = chat(("Ana", text)), st.integers(0, len(text))
    spans = data.draw(st.lists(st.tuples(offsets, offsets).map(sorted), min_size=1, max_size=4))
    quotes = [quote(talk, 0).model_copy(update={"start": a, "end": b, "text": text[a:b]}) for a, b in spans]
    report = Report(Facts([fact("Ana", "own", "it", *quotes)], conversation=talk), context=context)
    [shown], [section] = held(report), content(report.html)["sections"]
    assert [shown[each["start"] : each["end"]] for each in section["facts"][0]["quotes"]] == [
        text[a:b] for a, b in spans
    ]


@pytest.mark.parametrize("given", ["Ana: I'm a nurse.", None, [chat(("Ana", "Hi"))], [(chat(("Ana", "Hi")), ["Hi"])]])
def test_what_is_not_facts_is_refused(given):
    with pytest.raises(InputError, match="Report takes what extract"):
        Report(given)


def test_a_negative_context_is_refused():
    with pytest.raises(OptionError, match="0 or more"):
        Report([], context=-1)


def test_the_command_reports_on_files(run, tmp_path):
    page = tmp_path / "people.html"
    result = run("report", "-", "-o", page, "--exclude", "sensitive", "--about", "tom", "--title", "Tom", input=ILL)
    html = page.read_text("utf-8")
    [section] = content(html)["sections"]
    assert [(each["phrase"], each["value"]) for each in section["facts"]] == [("lives in", "Leeds")]
    assert ("<title>Tom</title>" in html, "DIABETIC" in html) == (True, False)
    assert "words from 2 of 5 messages" in result.stderr


def test_the_command_reports_on_a_stored_user(tmp_path):
    database, page = tmp_path / "people.db", tmp_path / "people.html"
    relations = {"shoe_size": {"description": "their shoe size", "phrase": "wears size"}, "debt": "what they owe"}
    with Memory(database, extractor=Extractor(relations=relations)) as memory:
        memory.remember("user", "shoe_size", "9", user_id="u42")
        memory.remember("user", "debt", "mortgage", user_id="u42")
        memory.remember("user", "worry_about", "the mortgage", user_id="u42", status="past")
        memory.remember("user", "has_profession", "spy", user_id="other")
    CliRunner().invoke(app, ["report", f"--db={database}", "--user=u42", f"--output={page}", "--exclude=debt"])
    [section] = content(page.read_text("utf-8"))["sections"]
    assert [(each["phrase"], each["value"], each["past"]) for each in section["facts"]] == [
        ("wears size", "9", False),
        ("worries about", "the ████████", True),
    ]
    assert "mortgage" not in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o page.html", "either files or --user"),
        ("chat.txt --user u42 -o page.html", "either files or --user"),
        ("--user u42 --whole-chat -o page.html", "--whole-chat needs files"),
        ("--user u42 --db typo.db -o page.html", "typo.db does not exist"),
        ("--user nobody -o page.html", "no facts are stored for 'nobody'"),
        ("chat.txt -o chat.txt", "is also an input"),
        ("--user u42 -o people.db", "is also an input"),
        ("chat.txt -o missing/page.html", "missing is not a folder"),
    ],
)
def test_the_command_refuses_and_writes_nothing(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chat.txt").write_text(ILL)
    Memory("people.db").close()
    result = CliRunner().invoke(app, ["report", *arguments.split()])
    assert isinstance(result.exception, OptionError)
    assert message in str(result.exception)
    assert ((tmp_path / "chat.txt").read_text(), list(tmp_path.glob("*.html"))) == (ILL, [])


def test_a_credential_is_masked_in_a_facts_value_too():
    talk = chat(("Ana", "My door code is 48151."))
    facts = Facts([fact("Ana", "has_age", "48151", quote(talk, 0, "My door code is 48151."))], conversation=talk)
    assert "48151" not in Report(facts).html
