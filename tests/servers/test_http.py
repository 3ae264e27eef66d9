import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import NullPool, create_engine, text

from personagraph import Extractor, Memory, OptionError, extract
from personagraph.servers.http import MAX_BODY_BYTES, create_app

DENVER = [{"role": "user", "content": "I live in Denver."}]
JSON = {"Content-Type": "application/json"}


def client_of(memory, **options):
    """Calls the application in this process, with no socket."""
    return TestClient(create_app(memory, **options), "http://localhost")


@pytest.fixture(scope="module")
def memory():
    with Memory(":memory:") as memory:
        yield memory


@pytest.fixture(scope="module")
def client(memory):
    with client_of(memory) as client:
        yield client


def test_extraction_health_and_docs(client):
    facts = [fact.model_dump(mode="json") for fact in extract(DENVER)]
    assert client.post("/extract", json={"messages": DENVER}).json() == {"facts": facts} != {"facts": []}
    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/docs").status_code == 200
    calls = {f"/memory/{name}" for name in ("add", "facts", "context", "remember", "export", "forget")}
    assert set(client.get("/openapi.json").json()["paths"]) == {"/extract", "/health", *calls}


def test_the_schema_lists_own_relations_and_remember_takes_them():
    with Memory(":memory:", extractor=Extractor(relations={"shoe_size": "their shoe size"})) as memory:
        client = client_of(memory)
        field = client.get("/openapi.json").json()["components"]["schemas"]["Remember"]["properties"]["relation"]
        assert (field["enum"][0], field["enum"][-1]) == ("name", "shoe_size")
        assert "shoe_size: their shoe size" in field["description"]
        body = {"user_id": "u", "subject": "user", "relation": "shoe_size", "object": "9"}
        assert client.post("/memory/remember", json=body).json()["added"][0]["relation"] == "shoe_size"


def test_every_memory_call(client, memory):
    def call(name, **fields):
        return client.post(f"/memory/{name}", json={"user_id": "u", **fields}).raise_for_status().json()

    [denver] = call("add", messages=DENVER, conversation_id="c", time="2025-01-01T00:00:00Z")["added"]
    assert (denver["object"], denver["since"]) == ("Denver", "2025-01-01T00:00:00Z")
    assert call("remember", subject="user", relation="diet", object="vegan")["added"][0]["object"] == "vegan"
    assert call("facts", at="2025-06-01") == call("facts", relation="home") == {"facts": [denver]}
    assert call("context", query="dinner", max_chars=40) == {"context": "[memory | user follows the diet vegan]"}
    assert call("export") == memory.export(user_id="u")
    assert call("forget", fact_id=denver["id"])["removed"] == [denver]
    assert [fact["object"] for fact in call("forget")["removed"]] == ["vegan"]


@pytest.mark.parametrize("unclear", [{"factid": "x"}, {"fact_id": None}, {"person": ""}, {"user_id": ""}])
def test_an_unclear_request_forgets_nothing(client, memory, unclear):
    memory.remember("user", "diet", "vegan", user_id="kept")
    assert client.post("/memory/forget", json={"user_id": "kept"} | unclear).status_code == 422
    assert memory.facts(user_id="kept")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff\xfe\xfd",
        pytest.param(b"[" * 100_000, id="deep"),
        b'{"messages": []}',
        b'{"user_id": NaN, "messages": []}',
        b'{"user_id": "\\ud83d", "messages": []}',
        b'{"user_id": "u", "messages": [], "\\ud83d": 1}',
        b'{"user_id": "u", "messages": [{"content": "Hi"}]}',
        b'{"user_id": "u", "messages": [], "time": "0001-01-01T00:00:00+10:00"}',
    ],
)
def test_a_bad_body_gets_422(client, body):
    response = client.post("/memory/add", content=body, headers=JSON)
    assert (response.status_code, type(response.json()["detail"])) == (422, str)


WORDS = st.sampled_from(["user", "assistant", "diet", "Ana: Hi", "", " ", "\0", "\ud83d", "2026-03-01", "'s "])
KEYS = st.sampled_from("role content speaker text time id reply_to turns messages type".split())
VALUES = st.recursive(
    WORDS | st.none() | st.integers() | st.floats(),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=6,
)
GOOD_BODIES = {
    "add": {"messages": [["assistant", "Hi"]], "conversation_id": "c", "time": None, "me": "Ana"},
    "facts": {"person": "Ana", "relation": "diet", "at": None, "history": True},
    "context": {"query": "dinner", "max_chars": 100},
    "remember": {"subject": "Ana", "relation": "boss", "object": "Tom", "status": "past", "time": None},
    "forget": {"person": "Ana"},
}


@settings(max_examples=150)
@given(name=st.sampled_from(list(GOOD_BODIES)), value=WORDS | VALUES, data=st.data())
def test_no_body_gets_500(client, name, value, data):
    body = {"user_id": "any"} | GOOD_BODIES[name]
    body[data.draw(st.sampled_from(list(body)))] = value
    assert client.post(f"/memory/{name}", content=json.dumps(body), headers=JSON).status_code in (200, 422)


def test_an_oversized_body_gets_413_with_or_without_a_length(client):
    body = json.dumps({"messages": "x" * MAX_BODY_BYTES}).encode()
    assert [client.post("/extract", content=each, headers=JSON).status_code for each in (body, iter([body]))] == [
        413
    ] * 2


def test_a_form_that_a_web_page_could_send_is_refused(client):
    response = client.post("/memory/forget", content='{"user_id": "u"}', headers={"Content-Type": "text/plain"})
    assert response.status_code == 422


def test_the_host_header_is_checked(memory):
    client = client_of(memory, allowed_hosts=["memory.test"])
    names = {"127.0.0.1:8000": 200, "[::1]:8000": 200, "memory.test": 200, "other.test": 400, "localhost.test": 400}
    assert {name: client.get("/health", headers={"Host": name}).status_code for name in names} == names


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "memory.test"])
@pytest.mark.parametrize("api_key", [None, ""])
def test_there_is_no_application_beyond_loopback_without_a_key(memory, host, api_key):
    with pytest.raises(OptionError, match="needs an API key"):
        create_app(memory, host=host, api_key=api_key)


def test_a_key_guards_every_call_but_health(memory):
    client = client_of(memory, api_key="open sesame")
    for path in set(client.get("/openapi.json").json()["paths"]) - {"/health"}:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert client.post(path, json={"user_id": "u"}, headers=headers).status_code == 401
    assert client.post(
        "/memory/facts", json={"user_id": "u"}, headers={"Authorization": "Bearer open sesame"}
    ).is_success
    assert client.get("/health").is_success


def test_a_broken_store_gets_503(tmp_path):
    url = f"sqlite:///{tmp_path}/people.db"
    with Memory(url) as memory, create_engine(url, poolclass=NullPool).connect() as connection:
        connection.execute(text("DROP TABLE personagraph_users"))
        connection.execute(text("DELETE FROM personagraph_version"))
        connection.commit()
        client = client_of(memory)
        assert client.post("/memory/facts", json={"user_id": "u"}).status_code == 503
        assert client.get("/health").status_code == 503


def test_the_command_serves_32_clients_on_loopback_and_logs_no_words(tmp_path):
    command = [sys.executable, "-m", "personagraph", "serve", "--port", "0", "--db", tmp_path / "people.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            with httpx2.Client(base_url=address, timeout=60, trust_env=False) as client:

                def talk(number):
                    user = {"user_id": f"user{number % 8}"}
                    client.post("/memory/add", json=user | {"messages": DENVER}).raise_for_status()
                    return client.post("/memory/context", json=user).json()["context"]

                with ThreadPoolExecutor(32) as pool:
                    assert set(pool.map(talk, range(64))) == {"[memory | user lives in Denver]"}
        finally:
            server.terminate()
        assert not re.search("Denver|user1|Traceback", server.stdout.read())
