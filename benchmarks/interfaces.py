"""Each way in which users call personagraph, timed on the same conversations. Start-up counts for the command alone."""

import asyncio
import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from timing import seconds

from personagraph import Conversation, Extractor, Memory, Turn

COMMAND = sys.executable, "-m", "personagraph"
WARM_UP = Conversation(id="warming up", turns=[Turn(speaker="A", text="Hello."), Turn(speaker="B", text="Hi.")])

Figures = dict[str, float]


def library(conversations: list[Conversation], folder: Path, infer: bool = False) -> Figures:
    extractor = Extractor(infer=infer)
    list(extractor.extract_many([WARM_UP]))
    return _in_bulk(conversations, lambda: sum(len(facts) for _, facts in extractor.extract_many(conversations)))


def stream(conversations: list[Conversation], folder: Path) -> Figures:
    extractor = Extractor()

    def calls(conversation: Conversation) -> list[Callable[[], object]]:
        live = extractor.stream()
        return [partial(live.add, turn.speaker, turn.text) for turn in conversation.turns]

    return _by_turn([[seconds(call) for call in calls(each)] for each in (WARM_UP, *conversations)])


def command(conversations: list[Conversation], folder: Path) -> Figures:
    file = folder / "chats.jsonl"
    file.write_text("".join(f"{each.model_dump_json()}\n" for each in conversations), "utf-8")
    arguments = [*COMMAND, "extract", file, "-o", folder / "facts.jsonl"]
    return _in_bulk(conversations, partial(subprocess.run, arguments, check=True, capture_output=True))


def memory(conversations: list[Conversation], folder: Path) -> Figures:
    with Memory(folder / "people.db") as store:
        return _as_users(conversations, store.add)


def over_http(conversations: list[Conversation], folder: Path) -> Figures:
    with serving(str(folder / "people.db")) as port, http_client(port) as add:
        return _as_users(conversations, add)


def over_mcp(conversations: list[Conversation], folder: Path) -> Figures:
    """The server has one user, whose memory grows throughout."""
    from mcp import Client, StdioServerParameters

    arguments = [*COMMAND[1:], "mcp", "--user", "user", "--db", str(folder / "people.db")]

    async def add(client: Client, conversation: Conversation, turn: Turn) -> float:
        start = time.perf_counter()
        result = await client.call_tool("add", {"messages": _message(turn), "conversation_id": conversation.id})
        if result.is_error:
            raise RuntimeError(result.content)
        return time.perf_counter() - start

    async def talk() -> list[list[float]]:
        async with Client(StdioServerParameters(command=COMMAND[0], args=arguments)) as client:
            return [[await add(client, each, turn) for turn in each.turns] for each in (WARM_UP, *conversations)]

    return _by_turn(asyncio.run(talk()))


INTERFACES = {
    "library": library,
    "stream": stream,
    "command": command,
    "memory": memory,
    "http": over_http,
    "mcp": over_mcp,
    "infer": partial(library, infer=True),
}


@contextmanager
def serving(store: str) -> Iterator[int]:
    """Runs the HTTP server, and gives its port."""
    arguments = [*COMMAND, "serve", "--port", "0", "--db", store]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(int(found[1]) for line in server.stderr if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
        finally:
            server.terminate()


@contextmanager
def http_client(port: int) -> Iterator[Callable[..., None]]:
    """Gives `Memory.add` over one connection. Any answer but success ends the benchmark."""

    def add(messages: list, **options: str) -> None:
        body = json.dumps({"messages": messages, **options}).encode()
        connection.request("POST", "/memory/add", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = response.read()
        if response.status != http.client.OK:
            raise RuntimeError(answer)

    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        yield add


def _message(turn: Turn) -> list[dict[str, str]]:
    """Every turn is the user's, since an assistant's would not be read."""
    return [{"role": "user", "content": turn.text}]


def _as_users(conversations: list[Conversation], add: Callable[..., object]) -> Figures:
    return _by_turn(
        [
            [seconds(partial(add, _message(turn), user_id=each.id)) for turn in each.turns]
            for each in (WARM_UP, *conversations)
        ]
    )


def _in_bulk(conversations: list[Conversation], work: Callable[[], object]) -> Figures:
    return {"turns_per_second": round(sum(len(each.turns) for each in conversations) / seconds(work), 1)}


def _by_turn(by_conversation: list[list[float]]) -> Figures:
    """The first conversation only warms up."""
    times = [each for conversation in by_conversation[1:] for each in conversation]
    return {"turns_per_second": round(len(times) / sum(times), 1), "median_ms": round(1000 * median(times), 2)}
