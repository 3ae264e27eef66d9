"""Facts as a list, a DataFrame and GraphML."""

import io
import json
import subprocess
import sys

import networkx
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import chat, fact, quote
from typer.testing import CliRunner

from personagraph import Extractor, Facts, Memory, PersonagraphError, extract
from personagraph.cli import app
from personagraph.outputs import Format

TIME = "2026-03-02T10:00:00Z"


def graph_of(results):
    file = io.StringIO()
    Format.GRAPHML.write(results, Extractor().relations, file)
    return networkx.read_graphml(io.BytesIO(file.getvalue().encode()), force_multigraph=True)


def test_facts_are_still_a_list():
    facts = extract("Ana: I'm a nurse.")
    assert isinstance(facts, list)
    assert facts == [*facts] == facts[:] != []
    assert repr(facts) == repr([*facts])


def test_a_first_fact_imports_nothing_for_the_outputs():
    code = "import sys, personagraph.cli; personagraph.extract('Ana: Hi'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"jinja2", "networkx", "pandas", "sqlalchemy"}.isdisjoint(modules)


def test_dataframes_have_the_same_types_with_or_without_facts():
    talks = [
        {"id": "c7", "turns": [{"speaker": "Ana", "text": "I'm a nurse.", "time": TIME}]},
        "Ana: Hi",
        "Tom: I'm 41.",
    ]
    frames = [facts.to_pandas() for _, facts in Extractor().extract_many(talks)]
    frame = pandas.concat(frames)
    assert all(each.dtypes.equals(frame.dtypes) for each in frames)
    assert frame[["conversation", "subject", "relation", "object", "past", "evidence"]].to_numpy().tolist() == [
        ["c7", "Ana", "has_profession", "nurse", False, "I'm a nurse."],
        ["conversation", "Tom", "has_age", "41", False, "I'm 41."],
    ]
    assert frame["since"].tolist() == [pandas.Timestamp(TIME), pandas.NaT]


def test_a_memory_and_a_stream_give_dataframes():
    stream = Extractor().stream("live")
    stream.add("Ana", "I'm a nurse.")
    with Memory(":memory:") as memory:
        memory.add("Ana: I'm a nurse.", user_id="u42", conversation_id="march")
        frame = pandas.concat([stream.facts.to_pandas(), memory.facts(user_id="u42", person="Ana").to_pandas()])
    assert frame[["conversation", "object"]].to_numpy().tolist() == [["live", "nurse"], ["march", "nurse"]]


def test_a_missing_pandas_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(PersonagraphError, match="pip install pandas"):
        Facts().to_pandas()


def test_a_long_table_in_a_notebook_says_what_it_leaves_out():
    table = Facts(fact("Ana", "shoe_size", str(size)) for size in range(150))._repr_html_()
    assert (table.count("has the shoe size"), "The first 100 of 150 facts" in table) == (100, True)


def test_networkx_reads_the_command_s_graphml(tmp_path):
    turns = [{"speaker": "Ana", "text": "I'm a nurse. Tom is my boss.", "time": TIME}]
    lines = "\n".join(json.dumps({"id": name, "turns": turns}) for name in ("c7", "c8"))
    CliRunner().invoke(app, ["extract", "-", f"--output={tmp_path}/people.graphml"], input=lines)
    graph = networkx.read_graphml(tmp_path / "people.graphml")
    assert sorted(graph.edges(data="relation")) == [
        ("Ana", "Tom", "boss"),
        ("Ana", "nurse", "has_profession"),
        ("Ana (2)", "Tom (2)", "boss"),
        ("Ana (2)", "nurse (2)", "has_profession"),
    ]
    assert graph.nodes["Tom (2)"] == {"label": "Tom", "kind": "person", "conversation": "c8"}
    job = graph.edges["Ana", "nurse"]
    assert (job["label"], job["past"], job["since"], job["evidence"]) == ("works as", False, TIME, "I'm a nurse.")
    assert 0.8 < job["score"] < 1


def test_graphml_keeps_parallel_facts_and_replaces_what_xml_cannot_hold():
    talk = chat(("Ana", "<a> & \x00\x1b\uffff ]]>"))
    facts = [fact("A\x01", "friend", "A\x02", quote(talk, 0)), fact("A\x01", "boss", "A\x02", inferred=True)]
    first, second = graph_of([(talk, facts)]).edges(data=True)
    assert first[:2] == second[:2] == ("A\ufffd", "A\ufffd (2)")
    assert (first[2]["evidence"], second[2]["inferred"]) == ("<a> & \ufffd\ufffd\ufffd ]]>", True)


@given(st.lists(st.text(min_size=1), min_size=2, max_size=2, unique=True))
def test_any_text_gives_graphml_that_reads_back(names):
    talk = chat((names[0], names[1]), id=names[0])
    graph = graph_of([(talk, [fact(names[0], "friend", names[1], quote(talk, 0)), fact(names[0], "own", names[1])])])
    assert (graph.number_of_nodes(), graph.number_of_edges()) == (3, 2)
