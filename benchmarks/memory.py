"""Time Memory in a store of a million statements, and its HTTP server under 32 clients.

    python benchmarks/memory.py [--statements N] [--postgresql URL]

The URL names a database in which two schemas may be made and dropped. Only a run at the full size saves its figures.
"""

import json
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

import typer
from figures import save
from interfaces import http_client, serving
from sqlalchemy import NullPool, create_engine, insert, make_url, text
from timing import seconds

from personagraph import Evidence, Memory, Statement, read
from personagraph.memory import tables
from personagraph.relations import RELATIONS

FULL_SIZE = 1_000_000
USUAL_USER = 100  # statements
HEAVY_USER_SHARE = 100  # one user holds a hundredth of the store
CLIENTS = 32
CASES = Path(__file__).parent / "cases" / "dev.jsonl"


def history(size: int) -> list[str]:
    """Statements as they are stored, an hour apart, about the user and a few others. Values recur, as in life."""
    chance, relations = Random(size), [each for each in RELATIONS.values() if each.object_kind != "person"]
    bodies = []
    for number in range(size):
        subject = chance.choice(["user"] * 8 + ["user's sister", "Tom"])
        relation, value = chance.choice(relations), f"thing {chance.randrange(max(size // 200, 2))}"
        words = f"As I was saying the other day, {subject} {relation.phrase} {value}."
        place = {"conversation": f"c{number // 20}", "turn": number % 20, "start": 0, "end": len(words)}
        time = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=number)
        quote = Evidence(**place, speaker="user", text=words, time=time)
        bodies.append(
            Statement(subject=subject, relation=relation.name, object=value, evidence=(quote,)).model_dump_json()
        )
    return bodies


def fill(url: str, user_ids: list[str], size: int) -> None:
    """Users take turns, so that each one's rows lie scattered. Each statement has the hashes of a turn beside it."""
    Memory(url).close()
    blob = Random(size).randbytes
    with create_engine(url, poolclass=NullPool).begin() as connection:
        users = [{"user_id": name, "key": blob(32), "marks": b"", "revision": blob(16)} for name in user_ids]
        connection.execute(insert(tables.users), users)
        for number, body in enumerate(history(size)):
            turn = {"thread": bytes(16), "number": number, "digest": blob(16), "time": "2020-01-01T00:00:00+00:00"}
            connection.execute(
                insert(tables.turns), [turn | {"user_id": name, "identity": blob(16)} for name in user_ids]
            )
            said = {"mark": blob(16), "body": body}
            connection.execute(insert(tables.statements), [said | {"user_id": name} for name in user_ids])
        connection.execute(text("ANALYZE"))


def medians_ms(rounds: list[dict[str, Callable[[], object]]]) -> dict[str, float]:
    """The calls of a round run one after the other, so that a busy moment slows them alike."""
    times = [{name: seconds(call) for name, call in each.items()} for each in rounds]
    return {name: round(1000 * median(each[name] for each in times), 2) for name in times[0]}


def time_add(memory: Memory, user_ids: list[str], texts: list[str]) -> dict[str, float]:
    """A first message from a user whom the process has not seen, then a second in the same conversation."""
    rounds = []
    for user_id, first, second in zip(user_ids, texts[::2], texts[1::2], strict=False):
        rounds.append({})
        stream = memory.extractor.stream()
        for name, words in {"first": first, "later": second}.items():
            rounds[-1][f"extract_{name}_ms"] = partial(stream.add, "user", words)
            rounds[-1][f"add_{name}_ms"] = partial(memory.add, [("user", words)], user_id=user_id)
            rounds[-1][f"context_after_{name}_ms"] = partial(memory.context, user_id=user_id, query=words)
    ms = medians_ms(rounds)
    return ms | {
        f"{name}_times_extraction": round(ms[f"add_{name}_ms"] / ms[f"extract_{name}_ms"], 2)
        for name in ("first", "later")
    }


def time_reading(urls: dict[str, str], user_id: str, repeats: int) -> dict[str, float]:
    """`first` is a process's first call for the user, which reads and settles every statement."""
    runs = []
    for _ in range(repeats):
        calls, opened = {}, []
        for call, options in {"facts": {}, "context": {"query": "What should I make for dinner?"}}.items():
            for store, url in urls.items():
                opened.append(memory := Memory(url))
                memory.facts(user_id="no one")
                for name in ("first", "later"):
                    calls[f"{call}_{name}_{store}_ms"] = partial(getattr(memory, call), user_id=user_id, **options)
        runs.append(medians_ms([calls]))
        for memory in opened:
            memory.close()
    return {name: median(run[name] for run in runs) for name in runs[0]}


def time_server(url: str, texts: list[str]) -> dict[str, float]:
    """The same adds from 32 threads: straight into the library, then through the server."""

    def turns_per_second(talk: Callable[[str, list[str]], None], name: str) -> float:
        with ThreadPoolExecutor(CLIENTS) as pool:
            talk(f"{name} warming up", texts[:4])
            shares = {f"{name} {client}": texts[client::CLIENTS] for client in range(CLIENTS)}
            return round(len(texts) / seconds(lambda: list(pool.map(talk, shares, shares.values()))), 1)

    def call(add: Callable[..., object], user_id: str, share: list[str]) -> None:
        for words in share:
            add([("user", words)], user_id=user_id)

    def post(user_id: str, share: list[str]) -> None:
        with http_client(port) as add:
            call(add, user_id, share)

    with Memory(url) as memory:
        library = turns_per_second(partial(call, memory.add), "library")
    with serving(url) as port:
        served = turns_per_second(post, "http")
    return {
        "library_turns_per_second": library,
        "http_turns_per_second": served,
        "share_of_library": round(served / library, 2),
    }


@contextmanager
def empty_store(postgresql: str | None, name: str) -> Iterator[str]:
    if not postgresql:
        with tempfile.TemporaryDirectory() as folder:
            yield f"sqlite:///{folder}/{name}.db"
        return
    url = make_url(postgresql).set(drivername="postgresql+psycopg")
    url = url.update_query_dict({"options": f"-csearch_path=benchmark_{name}", "client_encoding": "utf8"})
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(text(f"CREATE SCHEMA benchmark_{name}"))
        try:
            yield url.render_as_string(hide_password=False)
        finally:
            connection.execute(text(f"DROP SCHEMA benchmark_{name} CASCADE"))


def main(statements: int = FULL_SIZE, postgresql: str | None = None) -> None:
    heavy = statements // HEAVY_USER_SHARE
    user_ids = [f"user {number}" for number in range((statements - heavy) // USUAL_USER)]
    spoken = (turn.text for each in read(CASES) for turn in each.turns if turn.role == "person")
    texts = list(islice(cycle(spoken), max(statements // 1000, 2 * CLIENTS)))
    with empty_store(postgresql, "full") as full, empty_store(postgresql, "alone") as alone:
        fill(full, user_ids, USUAL_USER)
        fill(full, ["heavy"], heavy)
        fill(alone, user_ids[:1], USUAL_USER)
        reading = time_reading({"full": full, "alone": alone}, user_ids[0], repeats=15)
        ratios = [ms / reading[name.replace("full", "alone")] for name, ms in reading.items() if "full" in name]
        with Memory(full) as memory:
            memory.add([("user", texts[-1])], user_id="warming up")
            figures = {
                "statements": statements,
                "usual_user": {"statements": USUAL_USER}
                | reading
                | {"most_times_alone": round(max(ratios), 2)}
                | time_add(memory, user_ids[1:], texts[:600]),
                "heavy_user": {"statements": heavy} | time_reading({"full": full}, "heavy", repeats=3),
            }
            memory.facts(user_id="heavy")
            figures["heavy_user"] |= medians_ms(
                [{"add_ms": partial(memory.add, [("user", words)], user_id="heavy")} for words in texts[:50]]
            )
            figures["server"] = time_server(full, texts)
            figures["forget_seconds"] = round(seconds(partial(memory.forget, user_id=user_ids[0])), 2)
    if statements == FULL_SIZE:
        save("memory_postgresql" if postgresql else "memory", figures)
    else:
        print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    typer.run(main)
