"""A store keeps the definitions of users' own relations."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text
from talk import connect, known, quotes, rows, stored, tell, the_fact
from typer.testing import CliRunner

from personagraph import Extractor, Memory, OptionError, StoreError
from personagraph.cli import app

SHOES = {"shoe_size": "the size that they wear in footwear"}
ONE_SIZE = {"shoe_size": {"description": "their shoe size", "values": "one", "phrase": "takes shoes in"}}
BLOOD = {"blood_type": {"description": "their blood type", "groups": ["health", "medical"]}}
SPECIALTY = {"specialty": "their field of medicine"}


def opened(url, relations, **options):
    return Memory(url, extractor=Extractor(relations=relations, **options))


class TwinExtractor(Extractor):
    """The real model's built-in statements, and for each profession a `specialty` on the first of its words."""

    def statements(self, conversation_id, spoken):
        return [list(self._with_twins(found)) for found in super().statements(conversation_id, spoken)]

    def _with_twins(self, found):
        for statement in (each for each in found if not self.relations[each.relation].is_own):
            yield statement
            if statement.relation == "has_profession" and "specialty" in self.relations:
                yield statement.model_copy(update={"relation": "specialty", "object": statement.object.split()[0]})


def test_a_store_opened_with_no_relations_knows_the_stored_ones(url):
    with opened(url, [ONE_SIZE, BLOOD]) as memory:
        for size in ("9", "10"):
            memory.remember("user", "shoe_size", size, user_id="u")
    with Memory(url) as memory:
        memory.remember("user", "diet", "vegan", user_id="u")
        assert known(memory, relation="custom") == {"user | shoe_size | 9 | past", "user | shoe_size | 10"}
        assert memory.context(user_id="u").splitlines()[1] == "[memory | user takes shoes in 10]"
        held = json.loads(json.dumps(memory.export(user_id="u")))
        assert [(each["name"], each["description"]) for each in held["relations"]] == [("shoe_size", "their shoe size")]
        memory.forget(user_id="u", fact_id=the_fact(memory, "10").id)
        assert known(memory, relation="shoe_size") == {"user | shoe_size | 9"}
        memory.forget(user_id="u")
        assert memory.remember("user", "blood_type", "AB", user_id="other").added


@pytest.mark.parametrize(
    ("query", "line"),
    [("Which shoes?", "shoe size 9"), ("new footwear", "shoe size 9"), ("I see a doctor today", "blood type AB")],
)
def test_context_ranks_them_by_their_words_and_groups(sqlite_url, query, line):
    with opened(sqlite_url, [SHOES, BLOOD]) as memory:
        for relation, value in {"shoe_size": "9", "blood_type": "AB", "like_color": "red", "name": "Ana"}.items():
            memory.remember("user", relation, value, user_id="u")
        assert memory.context(user_id="u", query=query).splitlines()[0] == f"[memory | user has the {line}]"


def test_the_latest_definition_holds_for_every_process_and_loses_nothing(url):
    with Memory(url) as reader, opened(url, SHOES) as first:
        for size in ("9", "10"):
            first.remember("user", "shoe_size", size, user_id="u")
        both = known(reader)
        assert both == known(first) == {"user | shoe_size | 9", "user | shoe_size | 10"}
        opened(url, ONE_SIZE).close()
        assert known(reader) == known(first) == {"user | shoe_size | 9 | past", "user | shoe_size | 10"}
        opened(url, SHOES).close()
        assert known(reader) == both


def test_definitions_made_at_once_are_all_kept(url):
    def define(number):
        with opened(url, {f"size{number}": "a size"}) as memory:
            memory.remember("user", f"size{number}", "9", user_id="u")

    with Memory(url) as memory, ThreadPoolExecutor(4) as pool:
        list(pool.map(define, range(8)))
        assert known(memory) == {f"user | size{number} | 9" for number in range(8)}


def test_a_clash_with_the_store_changes_nothing(url):
    opened(url, BLOOD).close()
    before = rows(url)
    for name in ("Blood_Type", "medical"):
        with pytest.raises(OptionError, match=f"'{name}' clashes"):
            opened(url, {"hat_size": "their hat size", name: "something"})
    assert rows(url) == before


def test_an_excluded_group_covers_stored_relations_and_outlasts_a_new_definition(url):
    with opened(url, (), exclude=["health"]) as plain, opened(url, BLOOD, exclude=["medical"]) as definer:
        with pytest.raises(OptionError, match="is excluded"):
            plain.remember("user", "blood_type", "AB", user_id="u")
        opened(url, {"blood_type": "their blood type"}).close()
        with pytest.raises(OptionError, match="is excluded"):
            definer.remember("user", "blood_type", "AB", user_id="u")


def test_a_relation_between_people_knows_the_user_and_goes_with_the_person(url):
    with opened(url, {"mentor": {"description": "who mentors them", "object": "person"}}) as memory:
        tell(memory, "Hello.", me="Ana", user_id="u")
        memory.remember("Priya", "mentor", "Ana", user_id="u")
        assert known(memory, person="Ana") == {"Priya | mentor | user"}
        memory.remember("user", "mentor", "Priya", user_id="u")
        memory.forget(user_id="u", person="Priya")
        assert known(memory) == set()


NURSE = "I'm a pediatric nurse and I live in Leeds."
LEEDS = {"user | live_in_citystatecountry | Leeds"}


@pytest.mark.parametrize("value", ["pediatric", "pediatric nurse"])
def test_forgetting_a_fact_takes_its_twin(url, value):
    opened(url, SPECIALTY).close()
    with Memory(url, extractor=TwinExtractor()) as memory:
        assert len(tell(memory, NURSE).added) == 3
        assert len(memory.forget(user_id="u", fact_id=the_fact(memory, value).id).removed) == 2
        tell(memory, NURSE, conversation_id="again")
        assert known(memory) == LEEDS
        assert "pediatric" not in stored(url)


def test_a_forgotten_fact_does_not_return_under_a_later_relation(url):
    with Memory(url, extractor=TwinExtractor()) as memory:
        tell(memory, NURSE)
        memory.forget(user_id="u", fact_id=the_fact(memory, "pediatric nurse").id)
        opened(url, SPECIALTY).close()
        tell(memory, NURSE, conversation_id="again")
        assert known(memory) == LEEDS
        assert "pediatric" not in stored(url)


@pytest.mark.parametrize("excluded", ["specialty", "has_profession"])
def test_the_twin_of_an_excluded_fact_is_never_stored(url, excluded):
    with Memory(url, extractor=TwinExtractor(relations=SPECIALTY, exclude=[excluded])) as memory:
        tell(memory, NURSE)
        assert known(memory) == LEEDS
        assert "█" in quotes(the_fact(memory, "Leeds"))[0]
        assert "pediatric" not in stored(url)


def test_a_store_of_the_first_schema_is_upgraded(url):
    with Memory(url) as memory:
        memory.remember("user", "diet", "vegan", user_id="u")
    with connect(url) as connection:
        connection.execute(text("DROP TABLE personagraph_relations"))
        connection.execute(text("UPDATE personagraph_version SET version_num = '0001'"))
    with opened(url, SHOES) as memory:
        memory.remember("user", "shoe_size", "9", user_id="u")
        assert known(memory) == {"user | diet | vegan", "user | shoe_size | 9"}


def test_damaged_definitions_are_reported(url):
    opened(url, SHOES).close()
    with connect(url) as connection:
        connection.execute(text("UPDATE personagraph_relations SET body = '[{}]'"))
    with pytest.raises(StoreError, match="damaged"):
        Memory(url)


def test_the_commands_need_a_definition_only_once(url):
    def command(*arguments):
        options = ["--db", url, "--user", "u"]
        return CliRunner().invoke(app, ["memory", *arguments, *options], "A: Hello.", catch_exceptions=False).stdout

    command("add", "-", "--relation", "shoe_size=their shoe size")
    with Memory(url) as memory:
        memory.remember("user", "shoe_size", "9", user_id="u")
    assert "has the shoe size 9" in command("show", "--relation", "custom")
