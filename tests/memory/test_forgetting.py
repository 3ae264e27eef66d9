import json
import logging
import random

import pytest
from talk import HOME, assistant, day, known, lines, quotes, rows, stored, tell, the_fact, user

from personagraph import Memory, OptionError

CHAT = [
    user("I'm a nurse and I live in Denver."),
    assistant("Anything else?"),
    user("I'm allergic to peanuts."),
    assistant("I'll avoid every peanut, and look near Denver."),
]


@pytest.mark.parametrize(("value", "words"), [("Denver", ["denver"]), ("peanuts", ["peanut", "allergic"])])
def test_a_forgotten_fact_is_nowhere_and_does_not_come_back(memory, url, caplog, value, words):
    caplog.set_level(logging.DEBUG)
    memory.add(CHAT, user_id="u")
    fact, before = the_fact(memory, value), known(memory)
    assert all(word in stored(url) for word in words)
    assert memory.forget(user_id="u", fact_id=fact.id).removed == (fact,)
    assert not any(word in stored(url) for word in words)
    assert not memory.add([*CHAT, assistant(f"As for {value}, noted.")], user_id="u")
    assert not memory.add(CHAT, user_id="u", conversation_id="the same under another id")
    assert known(memory) == before - lines([fact])
    assert words[0] not in stored(url) + caplog.text.lower()


def test_a_forgotten_fact_is_masked_in_the_evidence_of_others(memory):
    memory.add(CHAT, user_id="u")
    memory.forget(user_id="u", fact_id=the_fact(memory, "Denver").id)
    assert quotes(the_fact(memory, "nurse")) == ["I'm a nurse and I live in ██████."]


def test_forgetting_restores_what_was_true_without_it(memory):
    tell(memory, "I live in Denver.", "I moved to Portland.")
    changes = memory.forget(user_id="u", fact_id=the_fact(memory, "Portland").id)
    assert lines(changes.added) == known(memory) == {f"user | {HOME} | Denver"}


def test_forgetting_a_past_fact_leaves_the_one_that_ended_it(memory):
    tell(memory, "I live in Denver.", "I moved to Portland.")
    memory.forget(user_id="u", fact_id=the_fact(memory, "Denver").id)
    assert known(memory) == {f"user | {HOME} | Portland"}


@pytest.mark.parametrize(
    ("said", "words"),
    [
        ([("user", HOME, "NYC"), ("user", HOME, "New York City")], ["nyc", "york"]),
        ([("user", "employed_by_company", "Acme Corp"), ("user", "employed_by_company", "Acme")], ["acme"]),
        ([("user", "boss", "Farhad Rezaei"), ("Farhad", "subordinate", "user")], ["farhad"]),
    ],
)
def test_every_wording_of_a_fact_is_forgotten(memory, url, said, words):
    for statement in [*said, ("user", "employed_by_company", "Initech"), ("user", "boss", "Maya")]:
        memory.remember(*statement, user_id="u")
    memory.forget(user_id="u", fact_id=memory.facts(user_id="u")[0].id)
    assert known(memory) == {"user | employed_by_company | Initech", "user | boss | Maya"}
    assert not any(word in str(rows(url)).lower() for word in words)


def test_another_persons_fact_with_the_same_value_stays(memory):
    memory.add("Ana: I live in Denver.\nTom: I live in Denver too.", user_id="u", me="Ana")
    memory.forget(user_id="u", fact_id=memory.facts(user_id="u", person="user")[0].id)
    assert known(memory) == {f"Tom | {HOME} | Denver"}


def test_a_forgotten_fact_can_be_told_afresh(memory):
    tell(memory, "I live in Denver.")
    memory.forget(user_id="u", fact_id=the_fact(memory, "Denver").id)
    tell(memory, "I moved to Denver.")
    assert quotes(the_fact(memory, "Denver")) == ["I moved to Denver."]


@pytest.mark.parametrize("person", ["priya", "Priya Shah", "user's sister"])
def test_a_forgotten_person_is_nowhere(memory, url, person):
    tell(memory, "My sister is a vet.", "Priya Shah is my sister.")
    memory.remember("Priya's husband", "has_profession", "pilot", user_id="u")
    memory.remember("user", "live_with", "Priya", user_id="u")
    memory.add("user: I'm a nurse.\nPriya Shah: I live in Leeds.\nassistant: Say hello to Priya.", user_id="u")
    memory.forget(user_id="u", person=person)
    assert known(memory, relation="work") == {"user | has_profession | nurse"}
    assert not any(word in stored(url) for word in ("priya", "shah", "leeds", "pilot", "a vet"))


def test_a_first_name_that_two_people_have_forgets_neither(memory):
    for name in ("Tom Baker", "Tom Jones"):
        memory.remember("user", "friend", name, user_id="u")
    with pytest.raises(OptionError, match="whole name"):
        memory.forget(user_id="u", person="Tom")
    memory.forget(user_id="u", person="Tom Jones")
    assert known(memory) == {"user | friend | Tom Baker"}


def test_a_forgotten_conversation_is_nowhere_and_does_not_come_back(memory, url):
    tell(memory, "I'm a nurse.", conversation_id="kept")
    memory.add(CHAT, user_id="u", conversation_id="clinic")
    memory.forget(user_id="u", conversation_id="clinic")
    assert not any(word in stored(url) for word in ("denver", "peanut", "clinic", "avoid"))
    assert not memory.add([*CHAT, user("Thanks")], user_id="u", conversation_id="clinic")
    assert [quotes(fact) for fact in memory.facts(user_id="u")] == [["I'm a nurse."]]
    assert not any(word in stored(url) for word in ("denver", "peanut", "avoid"))


@pytest.mark.parametrize("chat", [CHAT, [assistant("Is Denver cold?")]], ids=["facts", "no facts"])
def test_forgetting_a_user_leaves_nothing_at_all(memory, url, chat):
    added = memory.add(chat, user_id="ana@example.org", me="Ana").added
    memory.forget(user_id="ana@example.org", person="Tom")
    assert memory.forget(user_id="ana@example.org").removed == added
    assert not memory.forget(user_id="ana@example.org", person="Tom")
    assert rows(url) == []
    assert not any(word in stored(url) for word in ("denver", "example.org"))
    assert lines(memory.add(chat, user_id="ana@example.org").added) == lines(added)


@pytest.mark.parametrize(
    "only", [{"person": ""}, {"fact_id": ""}, {"conversation_id": " "}, {"person": "a", "fact_id": "b"}]
)
def test_an_unclear_choice_forgets_nothing(memory, only):
    memory.remember("user", "diet", "vegan", user_id="u")
    with pytest.raises(OptionError):
        memory.forget(user_id="u", **only)
    assert not memory.forget(user_id="u", fact_id="unknown")
    assert known(memory) == {"user | diet | vegan"}


def test_no_copy_is_left_in_a_busy_file_that_others_have_open(sqlite_url):
    chance = random.Random(1)
    with Memory(sqlite_url) as memory, Memory(sqlite_url) as other:
        for number in range(300):
            owner = chance.randrange(6)
            other.remember("user", "own", f"thing{owner}x{number} " * chance.randint(1, 30), user_id=f"owner{owner}")
        for owner in range(5):
            memory.forget(user_id=f"owner{owner}")
            assert not any(word in stored(sqlite_url) for word in (f"thing{owner}x", f"owner{owner}"))
        assert "thing5x" in stored(sqlite_url)


def test_export_gives_everything_held(memory):
    memory.add(CHAT, user_id="u", conversation_id="c", time=day(0))
    held = json.loads(json.dumps(memory.export(user_id="u")))
    assert held["facts"] == [fact.model_dump(mode="json") for fact in memory.facts(user_id="u", history=True)]
    assert {statement["object"] for statement in held["statements"]} == {"nurse", "Denver", "peanuts"}
    [conversation] = held["conversations"]
    assert (conversation["id"], conversation["length"]) == ("c", 4)
    assert [said["turn"]["text"] for said in conversation["context"]] == [each["content"] for each in CHAT[-2:]]


def test_a_place_or_a_date_is_not_the_person_of_that_name(memory):
    facts = [("user", "birthday", "May 5"), ("user", "friend", "May"), ("user", "live_with", "May")]
    for fact in (*facts, ("user", "employed_by_company", "May's Bakery")):
        memory.remember(*fact, user_id="u")
    memory.forget(user_id="u", person="May")
    assert known(memory) == {"user | birthday | May 5"}


@pytest.mark.parametrize("argument", ["person", "conversation_id", "fact_id"])
def test_none_does_not_stand_for_the_whole_user(memory, argument):
    memory.remember("user", HOME, "Denver", user_id="u")
    with pytest.raises(OptionError, match=argument):
        memory.forget(user_id="u", **{argument: None})
    assert known(memory) == {f"user | {HOME} | Denver"}


def test_a_corrected_slip_does_not_come_back(memory):
    tell(memory, "I'm 34.", "Sorry, typo, I'm 43.")
    assert known(memory) == {"user | has_age | 43"}
    memory.forget(user_id="u", fact_id=the_fact(memory, "43").id)
    assert not known(memory)


@pytest.mark.parametrize("person", ["user's sister", "my sister", "sister"])
def test_an_unnamed_person_goes_whole(memory, person):
    for said in ("me", "have_sibling", "sister"), ("my sister", HOME, "Cardiff"), ("I", "have_sibling", "brother"):
        memory.remember(*said, user_id="u")
    assert len(memory.facts(user_id="u", person="me")) == 2
    memory.forget(user_id="u", person=person)
    assert known(memory) == {"user | have_sibling | brother"}


def test_a_named_person_is_forgotten_by_their_role(memory):
    tell(memory, "My wife Jo is a vet.", "I live in Denver.")
    assert lines(memory.facts(user_id="u", person="my wife")) == known(memory, person="Jo") != set()
    memory.forget(user_id="u", person="my wife")
    assert known(memory) == {f"user | {HOME} | Denver"}


def test_the_name_that_the_user_gave_means_the_user(memory):
    for said in ("user", "name", "Sam"), ("user", HOME, "Leeds"), ("Tom", HOME, "York"):
        memory.remember(*said, user_id="u")
    shown = memory.facts(user_id="u", person="sam")
    assert len(shown) == 2
    assert lines(memory.forget(user_id="u", person="sam").removed) == lines(shown)


@pytest.mark.parametrize(
    ("said", "person", "erased"),
    [
        ([("user", "name", "Jon"), ("user", "name", "Joan")], "Jon", "user | name | Jon | past"),
        ([("user", "name", "Sam"), ("user", "friend", "Sam Jones")], "Sam Jones", "user | friend | Sam Jones"),
        ([("user", "name", "Sam Carter"), ("user", "friend", "Sam Jones")], "Sam", "user | friend | Sam Jones"),
        ([("my teacher", HOME, "York")], "my teacher", f"user's teacher | {HOME} | York"),
        ([("Tom", "friend", "my sister")], "my sister", "Tom | friend | user's sister"),
    ],
)
def test_a_word_in_common_does_not_cost_the_user_their_facts(memory, said, person, erased):
    for statement in [("user", "has_profession", "teacher"), *said]:
        memory.remember(*statement, user_id="u")
    assert "user | has_profession | teacher" not in known(memory, person=person)
    assert erased in lines(memory.forget(user_id="u", person=person).removed)
    assert "user | has_profession | teacher" in known(memory)
