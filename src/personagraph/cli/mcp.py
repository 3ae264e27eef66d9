"""personagraph mcp"""

from personagraph.cli.memory import DEFAULT_DATABASE, DatabaseOption, ExcludeOption, UserOption, open_memory
from personagraph.cli.options import MinScoreOption, ModelOption, RelationOption, RelationsOption, definitions
from personagraph.errors import needs_extra


def mcp(
    user: UserOption,
    database: DatabaseOption = DEFAULT_DATABASE,
    relation: RelationOption = None,
    relations: RelationsOption = None,
    exclude: ExcludeOption = None,
    min_score: MinScoreOption = None,
    model: ModelOption = None,
) -> None:
    """Serve one user's memory to an MCP client, over standard input and output."""
    with needs_extra("serve"):
        from personagraph.servers.mcp import create_server

    with open_memory(database, definitions(relation, relations), model, exclude, min_score) as memory:
        create_server(memory, user).run()
