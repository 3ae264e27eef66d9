"""Defining relations of one's own, and what settling and masking make of their statements."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter
from test_settle import lines, script

from personagraph import Extractor, InputError, OptionError, Relation, settle
from personagraph.definitions import read_relations
from personagraph.profile import Profile
from personagraph.relations import RELATIONS, marked_values

TOML = """\
wine = "a wine that they like, such as rosé"

[shoe_size]
description = "the shoe size that they wear"
values = "One"
object = "number"
phrase = "takes shoes in"
groups = ["clothes"]
examples = ["I take a [size 9] in trainers.", "Those shoes are huge."]
"""
OWN = {
    "instrument": "an instrument that they play",
    "shoe_size": {"description": "the shoe size that they wear", "values": "one", "object": "number"},
    "blood_type": {"description": "their blood type", "values": "one", "groups": ["sensitive"]},
    "mentor": {"description": "the named person who mentors them", "inverse": "mentee"},
    "mentee": {"description": "the named person whom they mentor", "inverse": "mentor"},
    "wine": {"description": "a wine that they like", "implies": "like_drink", "ends": "dislike_drink"},
    "teetotal": {"description": "that they drink no alcohol", "object": "none", "ends": ["wine*"]},
}


def described(**columns):
    return {"size": {"description": "their size", **columns}}


def test_a_description_is_enough():
    relations = Extractor(relations={"shoe_size": " the shoe size\nthat they wear "}).relations
    assert relations["shoe_size"] == Relation(
        "shoe_size", False, "text", "has the shoe size", "the shoe size that they wear", ("custom",), None, (), (), ()
    )
    assert list(relations) == [*RELATIONS, "shoe_size"]
    assert "shoe_size" not in Extractor().relations


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("bloodType", "has the blood type"), ("plays-instrument", "plays instrument"), ("sober_since", "sober since")],
)
def test_the_phrase_comes_from_the_name(name, phrase):
    assert read_relations({name: "something"})[0].phrase == phrase


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_gives_every_column_however_it_is_saved(tmp_path, encoding):
    (file := tmp_path / "own.toml").write_text(TOML, encoding, newline="\r\n")
    wine, shoes, hat = read_relations([file, {"hat_size": "their hat size"}])
    assert (wine.description, hat.name) == ("a wine that they like, such as rosé", "hat_size")
    assert (shoes.single, shoes.object_kind, shoes.phrase) == (True, "number", "takes shoes in")
    assert shoes.groups == ("custom", "clothes")
    assert shoes.examples == ("I take a [size 9] in trainers.", "Those shoes are huge.")


def test_relations_round_trip_as_json_and_can_be_given_again():
    relations, adapter = read_relations([OWN, described(examples="A [9].")]), TypeAdapter(tuple[Relation, ...])
    again = adapter.validate_json(adapter.dump_json(relations))
    assert read_relations(again) == relations
    assert set(again) == set(relations)


@pytest.mark.parametrize(
    ("relations", "cause"),
    [
        ({"Has_Age": "x"}, "clashes with the built-in relation 'has_age'"),
        ({"HEALTH": "x"}, "clashes with the group 'health'"),
        ({"custom": "x"}, "clashes with the group 'custom'"),
        ({"size": "x", "Size": "y"}, "clashes with your relation 'size'"),
        ([{"size": "x"}, {"size": "x"}], "already defined"),
        ([described(groups="fit"), {"fit": "x"}], "clashes with the group 'fit'"),
        (described(groups="boss"), "the group 'boss' clashes"),
        (described(groups="Sensitive"), "must be written 'sensitive'"),
        (described(groups="a/b"), "cannot name a group"),
        *(({name: "x"}, "cannot name a relation") for name in ("shoe size", "", "9lives", "a*", "x" * 65, 7)),
        *(({"size": empty}, "'size': the description is empty") for empty in ("", " \n", "?", {"values": "one"})),
        ({"size": None}, "description must be text"),
        ({"size": "x" * 201}, "201 characters, over the limit of 200"),
        ({"size": "their \x1b[2J size"}, "cannot be shown"),
        (described(example=["A [9]."]), "unknown key 'example'"),
        (described(values=1), "values must be text"),
        (described(values="single"), "values must be one of one, many"),
        (described(object="date"), "object must be one of"),
        (described(ends=["likes_food*"]), "refers to 'likes_food'.*Did you mean 'like_food'"),
        (described(implies="nothing"), "refers to 'nothing'"),
        (described(implies="friend"), "only one of them has a person"),
        (described(inverse="boss"), "each be the other's inverse"),
        (described(inverse="size", object="text"), "person as object"),
        *((described(examples=[bad]), "do not pair up") for bad in ("A [9.", "A 9].", "A [[9]].", "] [")),
        (described(examples=["A [ ]."]), "no value in them"),
        (described(examples=["A [\u200b]."]), "no value in them"),
        (described(examples=["I take a size 9."]), "no example has a value"),
        (described(examples=["A [9]." * 84]), "504 characters, over the limit of 500"),
        (described(examples=[" "]), "an example is empty"),
        (described(examples=["A [9]."] * 201), "201 examples are over the limit of 200"),
        ({f"r{number}": "x" for number in range(1001)}, "over the limit of 1,000"),
        (RELATIONS["diet"], "relations must be"),
        ([("size", "their size")], "relations must be"),
    ],
)
def test_a_bad_definition_is_explained(relations, cause):
    with pytest.raises(OptionError, match=cause):
        Extractor(relations=relations)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"# nothing yet\n", "defines no relation"),
        (b"size = their size\n", "not valid TOML.*line 1"),
        (b'size = "x"\nsize = "y"\n', "not valid TOML.*line 2"),
        (b"size = " + b"[" * 5000, "not valid TOML"),
        (b'[size]\ndescription = "x"\nhat = "y"\n', "relation 'size': unknown key 'hat'"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    file = tmp_path / "own.toml"
    if content:
        file.write_bytes(content)
    with pytest.raises(OptionError, match=f"own.toml.*{cause}"):
        Extractor(relations=str(file))


@given(st.lists(st.tuples(st.text("ab é.", max_size=5), st.text("xy9", min_size=1, max_size=5))))
def test_marked_values_are_found_in_the_plain_text(pieces):
    text, spans = marked_values("".join(f"{before}[{value}]" for before, value in pieces))
    assert text == "".join(before + value for before, value in pieces)
    assert [text[start:end] for start, end in spans] == [value for _, value in pieces]


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        ("instrument | cello", "instrument | piano", {"instrument | cello", "instrument | piano"}),
        ("shoe_size | 9", "shoe_size | nine", {"shoe_size | 9"}),
        ("shoe_size | 9", "shoe_size | 9.5", {"shoe_size | 9 | past", "shoe_size | 9.5"}),
        ("shoe_size | 9", "shoe_size | size 9", {"shoe_size | 9", "shoe_size | size 9"}),
        (
            "blood_type | A positive",
            "blood_type | B positive",
            {"blood_type | A positive | past", "blood_type | B positive"},
        ),
        ("like_drink | Rioja", "wine | rioja", {"wine | Rioja"}),
        ("wine | Rioja", "like_drink | rioja", {"wine | Rioja"}),
        ("dislike_drink | Rioja", "wine | Rioja", {"dislike_drink | Rioja | past", "wine | Rioja"}),
        ("wine | Rioja", "teetotal | sober", {"wine | Rioja | past", "teetotal | sober"}),
    ],
)
def test_the_columns_decide_how_statements_settle(first, later, expected):
    facts = settle(
        script(f"Ana: One. > Ana | {first}", f"Ana: Two. > Ana | {later}"), Extractor(relations=OWN).relations
    )
    assert lines(facts) == {f"Ana | {line}" for line in expected}


def test_both_sides_of_a_relation_between_people_make_one_fact():
    statements = script("Ana: Tom mentors me. > Ana | mentor | Tom", "Tom Li: I mentor Ana. > Tom Li | mentee | Ana")
    [fact] = settle(statements, Extractor(relations=OWN).relations)
    assert (fact.subject, fact.relation, fact.object, len(fact.evidence)) == ("Ana", "mentor", "Tom Li", 2)
    with pytest.raises(InputError, match="'mentee' is not a known relation"):
        settle(statements)


def shown(*turns, **options):
    profile = Profile(Extractor(relations=OWN, **options).selection)
    added = [fact for turn in range(len(turns)) for fact in profile.add(turn_of(turns, turn)).added]
    assert {fact.id for fact in added} == {fact.id for fact in profile.facts}
    return profile.facts


def turn_of(turns, number):
    return [statement for statement in script(*turns) if statement.quote.turn == number]


NURSE = "Ana: I'm a nurse with O negative blood. > Ana | has_profession | nurse > Ana | blood_type | O negative"


def test_only_custom_gives_them_in_place_of_the_built_in_ones():
    assert lines(shown(NURSE, only=["custom"])) == {"Ana | blood_type | O negative"}


@pytest.mark.parametrize("exclude", ["blood_type", "sensitive", "custom"])
@pytest.mark.parametrize("twin", ["O negative", "O negative blood", "negative", "negative blood"])
def test_an_excluded_value_does_not_show_through_a_twin(exclude, twin):
    [fact] = shown(f"{NURSE} > Ana | physical_attribute | {twin}", exclude=[exclude])
    assert (fact.object, fact.evidence[0].text) == ("nurse", "I'm a nurse with ██████████ blood.")


def test_an_excluded_built_in_value_does_not_show_through_an_own_twin():
    turn = "Ana: I play the cello. > Ana | has_hobby | play the cello > Ana | instrument | cello"
    assert shown(turn, exclude=["has_hobby"]) == []


@pytest.mark.parametrize(("score", "objects"), [(0.05, ["nurse"]), (0.3, [])])
def test_a_doubtful_excluded_statement_hides_its_twin_but_a_faint_one_does_not(score, objects):
    nurse, guess = script("Ana: I'm a nurse. > Ana | has_profession | nurse > Ana | blood_type | nurse")
    profile = Profile(Extractor(relations=OWN, exclude=["custom"], min_score=0.9).selection)
    profile.add([nurse, guess.model_copy(update={"score": score})])
    assert [fact.object for fact in profile.facts] == objects


def test_a_hidden_twin_still_ends_a_shown_fact():
    later = "Ana: I'm 42, like my shoes. > Ana | has_age | 42 > Ana | shoe_size | 42"
    [fact] = shown("Ana: I'm 41. > Ana | has_age | 41", later, exclude=["custom"])
    assert (fact.object, fact.past, fact.evidence[-1].text) == ("41", True, "I'm ██, like my shoes.")


def test_the_same_value_from_other_words_is_no_twin():
    earlier = "Ana: I'm 42. > Ana | has_age | 42"
    assert lines(shown(earlier, "Ana: I wear a 42. > Ana | shoe_size | 42", exclude=["custom"])) == {
        "Ana | has_age | 42"
    }


def test_the_relations_command_lists_them_last(run, tmp_path):
    (file := tmp_path / "own.toml").write_text(TOML, "utf-8")
    output = run("relations", "--relations", file, "--relation", "hat = size in [/cm], x=y").stdout
    assert [" ".join(row.split()) for row in output.splitlines()[-2:]] == [
        "shoe_size custom clothes one the shoe size that they wear",
        "hat custom many size in [/cm], x=y",
    ]


@pytest.mark.parametrize(
    ("pairs", "cause"), [(["own.toml"], "NAME=DESCRIPTION"), (["hat="], "empty"), (["hat=a", "hat=b"], "clashes")]
)
def test_a_bad_option_is_explained(run, pairs, cause):
    assert cause in run("extract", "-", *(f"--relation={pair}" for pair in pairs), input="A: Hi", status=1).stderr
