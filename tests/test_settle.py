from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personagraph import Evidence, Extractor, Statement, settle
from personagraph.settling import Ledger

START = datetime(2026, 3, 2, tzinfo=UTC)
HOME = "live_in_citystatecountry"


def script(*turns):
    """Statements, a day apart, from turns written as "Speaker: text > subject | relation | object > ..."."""
    statements = []
    for number, turn in enumerate(turns):
        line, *labels = turn.split(" > ")
        speaker, text = line.split(": ", 1)
        time = START + timedelta(days=number)
        quote = Evidence(conversation="c", turn=number, speaker=speaker, start=0, end=len(text), text=text, time=time)
        for label in labels:
            fields = dict(zip(("subject", "relation", "object", "status"), label.split(" | "), strict=False))
            statements.append(Statement(**fields, evidence=[quote]))
    return statements


def lines(facts):
    return {f"{fact.subject} | {fact.relation} | {fact.object}" + " | past" * fact.past for fact in facts}


@pytest.mark.parametrize(
    ("first", "later", "kept"),
    [
        ("I love dogs > Ana | like_animal | dogs", "Dogs are the best > Ana | like_animal | Dogs", "dogs"),
        ("I love dogs > Ana | like_animal | dogs", "Dogs are the best > Ana | favorite_animal | Dogs", "dogs"),
        ("I'm 41 > Ana | has_age | 41", "41 > Ana | has_age | 41 | retracted > Ana | has_age | 41", "41"),
        ("I'm 41 > Ana | has_age | 41", "forty-one > Ana | has_age | forty-one", "41"),
        ("I'm 41 > Ana | has_age | 41", "41 years old > Ana | has_age | 41 years old", "41"),
        ("Farhad Rezaei > Ana | name | Farhad Rezaei", "Farhad > Ana | name | Farhad", "Farhad Rezaei"),
        ("Jo Li > Ana | name | Jo Li", "Jo > Ana | name | Jo Li | retracted > Ana | name | Jo", "Jo Li"),
        ("Farhad > Ana | boss | Farhad", "Farhad Rezaei > Ana | boss | Farhad Rezaei", "Farhad Rezaei"),
        ("June 12 > Ana | birthday | June 12", "12th of June > Ana | birthday | 12th of June", "June 12"),
        ("I run > Ana | has_hobby | run", "I go running > Ana | has_hobby | go running", "run"),
        (f"NYC > Ana | {HOME} | NYC", f"New York City > Ana | {HOME} | New York City", "New York City"),
        (f"São Paulo > Ana | {HOME} | São Paulo", f"sao paulo > Ana | {HOME} | sao paulo", "São Paulo"),
    ],
)
def test_a_repeat_is_one_fact_with_both_quotes(first, later, kept):
    [fact] = settle(script(f"Ana: {first}", f"Ana: {later}"))
    assert (fact.object, fact.past, [quote.turn for quote in fact.evidence]) == (kept, False, [0, 1])


DENVER = f"Ana: I live in Denver > Ana | {HOME} | Denver"
ACME = "Ana: I work at Acme Corp > Ana | employed_by_company | Acme Corp"
QUIT = "Ana: I quit my job > Ana | employed_by_company | job | ended"
HUSBAND = "Ana: Tom's my husband > Ana | spouse | Tom"
DIVORCED = "Ana: I'm divorced > Ana | marital_status | divorced"
VET = "Ana: My sister is a vet > Ana's sister | has_profession | vet"
PRIYA = "Ana: My sister Priya called > Ana | sibling | Priya"

OUTCOMES = {
    "a move": (
        [DENVER, f"Ana: I moved to Portland > Ana | {HOME} | Portland"],
        [f"Ana | {HOME} | Denver | past", f"Ana | {HOME} | Portland"],
    ),
    "another town": (
        [DENVER, f"Ana: I live in Portland > Ana | {HOME} | Portland"],
        [f"Ana | {HOME} | Denver | past", f"Ana | {HOME} | Portland"],
    ),
    "a country after a town": (
        [f"Ana: I live in Lisbon > Ana | {HOME} | Lisbon", f"Ana: Here in Portugal we do > Ana | {HOME} | Portugal"],
        [f"Ana | {HOME} | Lisbon", f"Ana | {HOME} | Portugal"],
    ),
    "a move to a country": (
        [DENVER, f"Ana: We moved to Portugal > Ana | {HOME} | Portugal"],
        [f"Ana | {HOME} | Denver | past", f"Ana | {HOME} | Portugal"],
    ),
    "a move to the country of the town": (
        [
            f"Ana: I live in Lisbon > Ana | {HOME} | Lisbon",
            f"Ana: I moved to Portugal in 2019 > Ana | {HOME} | Portugal",
        ],
        [f"Ana | {HOME} | Lisbon", f"Ana | {HOME} | Portugal"],
    ),
    "a borough and its city": (
        [f"Ana: I live in Brooklyn > Ana | {HOME} | Brooklyn", f"Ana: I live in NYC > Ana | {HOME} | NYC"],
        [f"Ana | {HOME} | Brooklyn", f"Ana | {HOME} | NYC"],
    ),
    "towns with a word in common": (
        [f"Ana: I live in York > Ana | {HOME} | York", f"Ana: I live in New York > Ana | {HOME} | New York"],
        [f"Ana | {HOME} | York | past", f"Ana | {HOME} | New York"],
    ),
    "news that is no correction": (
        [DENVER, f"Ana: I mean, I meant to tell you that I moved to Boise > Ana | {HOME} | Boise"],
        [f"Ana | {HOME} | Denver | past", f"Ana | {HOME} | Boise"],
    ),
    "a consequence, which is no correction": (
        [DENVER, f"Ana: I moved to Boise, which meant a longer commute > Ana | {HOME} | Boise"],
        [f"Ana | {HOME} | Denver | past", f"Ana | {HOME} | Boise"],
    ),
    "what was meant": ([DENVER, f"Ana: sorry meant Boise > Ana | {HOME} | Boise"], [f"Ana | {HOME} | Boise"]),
    "an earlier home within the name of the present one": (
        [f"Ana: I live in New York > Ana | {HOME} | New York", f"Ana: I lived in York > Ana | {HOME} | York | past"],
        [f"Ana | {HOME} | New York", f"Ana | {HOME} | York | past"],
    ),
    "leaving the town of one's quarter": (
        [f"Ana: In north Leeds > Ana | {HOME} | north Leeds", f"Ana: I left Leeds > Ana | {HOME} | Leeds | past"],
        [f"Ana | {HOME} | north Leeds | past"],
    ),
    "a changed taste that was first put in general": (
        ["Ana: I love tea > Ana | like_general | tea", "Ana: I hate tea now > Ana | dislike_drink | tea"],
        ["Ana | like_general | tea | past", "Ana | dislike_drink | tea"],
    ),
    "a favourite that is no longer liked": (
        ["Ana: Tea's my favourite > Ana | favorite_drink | Tea", "Ana: I went off tea > Ana | like_drink | tea | past"],
        ["Ana | favorite_drink | Tea | past"],
    ),
    "a liking that is no longer the favourite": (
        ["Ana: I like tea > Ana | like_drink | tea", "Ana: It was my favourite > Ana | favorite_drink | tea | past"],
        ["Ana | like_drink | tea", "Ana | favorite_drink | tea | past"],
    ),
    "a vaguer age": (
        ["Ana: I'm 41 > Ana | has_age | 41", "Ana: I'm in my forties > Ana | has_age | forties"],
        ["Ana | has_age | 41", "Ana | has_age | forties"],
    ),
    "a fuller status": (
        ["Ana: Married > Ana | marital_status | Married", "Ana: Happily > Ana | marital_status | happily married"],
        ["Ana | marital_status | Married", "Ana | marital_status | happily married"],
    ),
    "two friends' ages": (
        ["Ana: My friend is 30 > Ana's friend | has_age | 30", "Ana: My friend is 52 > Ana's friend | has_age | 52"],
        ["Ana's friend | has_age | 30", "Ana's friend | has_age | 52"],
    ),
    "an earlier home": (
        [DENVER, f"Ana: I used to live in Boise > Ana | {HOME} | Boise | past"],
        [f"Ana | {HOME} | Denver", f"Ana | {HOME} | Boise | past"],
    ),
    "moving back": (
        [DENVER, f"Ana: I moved to Boise > Ana | {HOME} | Boise", f"Ana: Back in Denver > Ana | {HOME} | Denver"],
        [f"Ana | {HOME} | Denver", f"Ana | {HOME} | Boise | past"],
    ),
    "another person's home": (
        [DENVER, f"Tom: I moved to Boise > Tom | {HOME} | Boise"],
        [f"Ana | {HOME} | Denver", f"Tom | {HOME} | Boise"],
    ),
    "leaving by name": (
        [ACME, "Ana: I left Acme > Ana | employed_by_company | Acme | past"],
        ["Ana | employed_by_company | Acme Corp | past"],
    ),
    "quitting the one job": ([ACME, QUIT], ["Ana | employed_by_company | Acme Corp | past"]),
    "quitting one of two jobs": (
        [ACME, "Ana: And at Initech > Ana | employed_by_company | Initech", QUIT],
        ["Ana | employed_by_company | Acme Corp", "Ana | employed_by_company | Initech"],
    ),
    "quitting for a new job": (
        [ACME, "Ana: At Initech, quit my job > Ana | employed_by_company | Initech > " + QUIT.split(" > ")[1]],
        ["Ana | employed_by_company | Acme Corp | past", "Ana | employed_by_company | Initech"],
    ),
    "quitting an unknown job": ([QUIT], []),
    "selling by a shorter name": (
        ["Ana: A Honda Civic > Ana | have_vehicle | Honda Civic", "Ana: Sold it > Ana | have_vehicle | Civic | past"],
        ["Ana | have_vehicle | Honda Civic | past"],
    ),
    "two hobbies": (
        ["Ana: I play chess > Ana | has_hobby | chess", "Ana: I play tennis > Ana | has_hobby | tennis"],
        ["Ana | has_hobby | chess", "Ana | has_hobby | tennis"],
    ),
    "a changed taste": (
        ["Ana: I love coffee > Ana | like_drink | coffee", "Ana: I hate coffee now > Ana | dislike_drink | coffee"],
        ["Ana | like_drink | coffee | past", "Ana | dislike_drink | coffee"],
    ),
    "a liking that is the favourite": (
        ["Ana: I like pho > Ana | like_food | pho", "Ana: Pho is my favourite > Ana | favorite_food | Pho"],
        ["Ana | favorite_food | pho"],
    ),
    "one genre in two arts": (
        ["Ana: Horror films > Ana | like_movie | Horror", "Ana: I read horror > Ana | like_read | horror"],
        ["Ana | like_movie | Horror", "Ana | like_read | horror"],
    ),
    "an owner's first name": (
        ["Ana: Jo Li's a pal > Ana | friend | Jo Li", "Ana: Jo's son is 4 > Jo's son | has_age | 4"],
        ["Ana | friend | Jo Li", "Jo Li's son | has_age | 4"],
    ),
    "a narrower dislike": (
        ["Ana: I love tea > Ana | like_drink | tea", "Ana: I hate iced tea > Ana | dislike_drink | iced tea"],
        ["Ana | like_drink | tea", "Ana | dislike_drink | iced tea"],
    ),
    "a first child": (
        ["Ana: I have no kids > Ana | have_no_children | kids", "Ana: my daughter > Ana | have_children | daughter"],
        ["Ana | have_no_children | kids | past", "Ana | have_children | daughter"],
    ),
    "a first pet": (
        ["Ana: I have no pets > Ana | have_no | pets", "Ana: We got a kitten > Ana | have_pet | kitten"],
        ["Ana | have_no | pets | past", "Ana | have_pet | kitten"],
    ),
    "a divorce": ([HUSBAND, DIVORCED], ["Ana | spouse | Tom | past", "Ana | marital_status | divorced"]),
    "the other's divorce": (
        [HUSBAND, "Tom: I'm divorced > Tom | marital_status | divorced"],
        ["Ana | spouse | Tom | past", "Tom | marital_status | divorced"],
    ),
    "a divorcee's boyfriend": (
        ["Ana: my boyfriend > Ana | relationship | boyfriend", DIVORCED],
        ["Ana | relationship | boyfriend", "Ana | marital_status | divorced"],
    ),
    "a break-up": (
        ["Ana: My boyfriend Tom > Ana | partner | Tom", "Ana: We split up > Ana | relationship | split up | ended"],
        ["Ana | partner | Tom | past"],
    ),
    "a retraction": (
        ["Ana: I'm 34 > Ana | has_age | 34", "Ana: Oops, 43 > Ana | has_age | 34 | retracted > Ana | has_age | 43"],
        ["Ana | has_age | 43"],
    ),
    "a typo": (["Ana: I'm 34 > Ana | has_age | 34", "Ana: Typo, 43 > Ana | has_age | 43"], ["Ana | has_age | 43"]),
    "both sides of a relation": (
        ["Ana: Tom's my boss > Ana | boss | Tom", "Tom: Ana reports to me > Tom | subordinate | Ana"],
        ["Ana | boss | Tom"],
    ),
    "mum and mother": (
        ["Ana: My mum is a vet > Ana's mum | has_profession | vet", "Ana: She is 60 > Ana's mother | has_age | 60"],
        ["Ana's mum | has_profession | vet", "Ana's mum | has_age | 60"],
    ),
    "a sister named later": ([VET, PRIYA], ["Priya | has_profession | vet", "Ana | sibling | Priya"]),
    "a sign of a second sister": (
        [VET, "Ana: My other sister Priya > Ana | sibling | Priya"],
        ["Ana's sister | has_profession | vet", "Ana | sibling | Priya"],
    ),
    "two sisters": (
        ["Ana: I have two sisters > Ana | have_sibling | two sisters", VET, PRIYA],
        ["Ana | have_sibling | two sisters", "Ana's sister | has_profession | vet", "Ana | sibling | Priya"],
    ),
    "a brother": (
        [VET, "Ana: my brother Raj > Ana | sibling | Raj"],
        ["Ana's sister | has_profession | vet", "Ana | sibling | Raj"],
    ),
    "a sister and a brother": (
        [VET, "Ana: my sister Priya and brother Raj > Ana | sibling | Priya > Ana | sibling | Raj"],
        ["Priya | has_profession | vet", "Ana | sibling | Priya", "Ana | sibling | Raj"],
    ),
    "someone else's sister": (
        [VET, "Tom: My sister Priya > Tom | sibling | Priya"],
        ["Ana's sister | has_profession | vet", "Tom | sibling | Priya"],
    ),
    "a friend, of whom people have many": (
        ["Ana: My friend is a vet > Ana's friend | has_profession | vet", "Ana: My friend Jo > Ana | friend | Jo"],
        ["Ana's friend | has_profession | vet", "Ana | friend | Jo"],
    ),
    "two sons": (
        ["Ana: My son is 4 > Ana's son | has_age | 4", "Ana: My other son is 9 > Ana's other son | has_age | 9"],
        ["Ana's son | has_age | 4", "Ana's other son | has_age | 9"],
    ),
    "a speaker's first name": (
        ["Tom Baker: I'm 50 > Tom Baker | has_age | 50", "Ana: tom is a vet > tom | has_profession | vet"],
        ["Tom Baker | has_age | 50", "Tom Baker | has_profession | vet"],
    ),
    "two speakers of one name": (
        ["Tom: I'm 50 > Tom | has_age | 50", "Tom (2): I'm 20 > Tom (2) | has_age | 20"],
        ["Tom | has_age | 50", "Tom (2) | has_age | 20"],
    ),
    "a first name that two share": (
        ["Ana: Tom Li, Tom Ng > Ana | friend | Tom Li > Ana | boss | Tom Ng", "Ana: Tom is 9 > Tom | has_age | 9"],
        ["Ana | friend | Tom Li", "Ana | boss | Tom Ng", "Tom | has_age | 9"],
    ),
}


@pytest.mark.parametrize(("turns", "expected"), OUTCOMES.values(), ids=OUTCOMES)
def test_later_statements_settle_earlier_ones(turns, expected):
    assert lines(settle(script(*turns))) == set(expected)


def test_facts_are_dated_by_when_they_were_said():
    denver, portland = settle(script(*OUTCOMES["a move"][0]))
    day_two = START + timedelta(days=1)
    assert (denver.since, denver.until, portland.since, portland.until) == (START, day_two, day_two, None)
    assert [quote.text for quote in denver.evidence] == ["I live in Denver", "I moved to Portland"]


def test_a_fact_keeps_its_id_and_its_best_score():
    weak, strong, move = script(DENVER, DENVER, f"Ana: I moved to Boise > Ana | {HOME} | Boise")
    statements = [weak.model_copy(update={"score": 0.9}), strong.model_copy(update={"score": 0.6}), move]
    denver = settle(statements)[0]
    assert (denver.id, denver.score) == (settle([weak])[0].id, 0.9)


ANY_TURNS = st.lists(st.sampled_from([turn for turns, _ in OUTCOMES.values() for turn in turns]), max_size=14)


@given(ANY_TURNS, st.randoms())
def test_time_decides_the_order(turns, random):
    by_turn = [[each for each in script(*turns) if each.quote.turn == number] for number in range(len(turns))]
    ledger = Ledger()
    for statements in random.sample(by_turn, len(by_turn)):
        ledger.add(statements)
    assert ledger.facts == settle(script(*turns))


@given(ANY_TURNS)
def test_changes_add_up_to_the_settled_facts(turns):
    statements, ledger, past_by_id = script(*turns), Ledger(), {}
    for number in range(len(turns)):
        changes = ledger.add([each for each in statements if each.quote.turn == number])
        for fact in changes.removed:
            del past_by_id[fact.id]
        past_by_id |= {fact.id: fact.past for fact in changes.added + changes.ended}
    assert ledger.facts == settle(statements)
    assert past_by_id == {fact.id: fact.past for fact in ledger.facts}
    assert len(past_by_id) == len(ledger.facts)


OWN = {
    "mentor": {"description": "their mentor", "object": "person", "implies": "colleague"},
    "founded": {"description": "a firm that they founded", "object": "name", "implies": "employed_by_company"},
    "lens": {"description": "the strength of their lenses", "object": "number", "values": "one"},
}


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        ("Tom | colleague | Ana", "Ana | mentor | Tom", {"Ana | mentor | Tom"}),
        ("Ana | employed_by_company | Acme", "Ana | founded | Acme Corp", {"Ana | founded | Acme Corp"}),
        ("Ana | lens | +2.5", "Ana | lens | -2.5", {"Ana | lens | +2.5 | past", "Ana | lens | -2.5"}),
    ],
)
def test_own_relations_keep_their_direction_and_their_value(first, later, expected):
    statements = script(f"Ana: So > {first}", f"Ana: And > {later}")
    assert lines(settle(statements, Extractor(relations=OWN).relations)) == expected
