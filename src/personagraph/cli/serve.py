"""personagraph serve"""

from typing import Annotated

import typer

from personagraph.cli.memory import DEFAULT_DATABASE, DatabaseOption, ExcludeOption, open_memory
from personagraph.cli.options import MinScoreOption, ModelOption, RelationOption, RelationsOption, definitions
from personagraph.errors import needs_extra


def serve(
    database: DatabaseOption = DEFAULT_DATABASE,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Other than loopback needs an API key.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    api_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", envvar="PERSONAGRAPH_API_KEY", help="Require `Authorization: Bearer KEY`."),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which clients call this server. Repeats.")
    ] = None,
    relation: RelationOption = None,
    relations: RelationsOption = None,
    exclude: ExcludeOption = None,
    min_score: MinScoreOption = None,
    model: ModelOption = None,
) -> None:
    """Serve extraction and memory over HTTP."""
    with needs_extra("serve"):
        import uvicorn

        from personagraph.servers.http import create_app

    with open_memory(database, definitions(relation, relations), model, exclude, min_score) as memory:
        app = create_app(memory, host=host, api_key=api_key, allowed_hosts=allow_host or ())
        uvicorn.run(app, host=host, port=port, access_log=False)
