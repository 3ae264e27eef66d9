"""One user's memory as MCP tools. No tool takes a user id, so a model can reach no one else's."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from personagraph.errors import PersonagraphError
from personagraph.facts import Changes, Fact, Status
from personagraph.memory import Memory
from personagraph.memory.arguments import checked_name
from personagraph.servers.bodies import relation_field

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(destructive_hint=False, open_world_hint=False)
_ERASES = ToolAnnotations(destructive_hint=True, open_world_hint=False)


def create_server(memory: Memory, user_id: str) -> MCPServer:
    checked_name("user_id", user_id)
    server = MCPServer(
        "personagraph",
        version=version("personagraph"),
        instructions="What is known of the user and the people in their life. Call `context` before you answer,"
        " and `add` with the user's own words when they tell of themselves or others.",
        log_level="WARNING",  # below that, the SDK logs why a call was refused, which may quote a message
    )

    @server.tool(annotations=_ADDS)
    def add(messages: list[dict[str, Any]], conversation_id: str | None = None) -> Changes:
        """Learn from messages, each with `role` and `content`, word for word. Only the user's give facts."""
        with _refusals():
            return memory.add(messages, user_id=user_id, conversation_id=conversation_id)

    @server.tool(annotations=_READS)
    def context(query: str = "", max_chars: int = 1000) -> str:
        """What is known of the user, a fact a line, those that bear on `query` first."""
        with _refusals():
            return memory.context(user_id=user_id, query=query, max_chars=max_chars)

    @server.tool(annotations=_READS)
    def facts(person: str | None = None, relation: str | None = None, history: bool = False) -> list[Fact]:
        """Facts with their ids, dates and quotes. The user is the person `user`. `history` adds past facts."""
        with _refusals():
            return memory.facts(user_id=user_id, person=person, relation=relation, history=history)

    @server.tool(annotations=_ADDS)
    def remember(
        subject: str,
        relation: Annotated[str, relation_field(memory.extractor.relations)],
        object: str,
        status: Status = "present",
    ) -> Changes:
        """Add or correct one fact. `subject` is `user` or a name. The status `past` ends a fact."""
        with _refusals():
            return memory.remember(subject, relation, object, user_id=user_id, status=status)

    @server.tool(annotations=_ERASES)
    def forget(fact_id: str | None = None, person: str | None = None, conversation_id: str | None = None) -> Changes:
        """Erase one fact, person or conversation for good. Give exactly one."""
        given = {"fact_id": fact_id, "person": person, "conversation_id": conversation_id}
        if not any(given.values()):
            raise ToolError("give one of fact_id, person and conversation_id")
        with _refusals():
            return memory.forget(user_id=user_id, **{name: value for name, value in given.items() if value})

    @server.tool(annotations=_READS)
    def export() -> dict[str, Any]:
        """Everything that is held for the user."""
        with _refusals():
            return memory.export(user_id=user_id)

    return server


@contextmanager
def _refusals() -> Iterator[None]:
    """The SDK shows the model the message of a ToolError only."""
    try:
        yield
    except PersonagraphError as error:
        raise ToolError(str(error)) from None
