"""The command line. Each command parses its options, calls the library and prints."""

import io
import sys

import typer

from personagraph.cli import (
    datasets,
    evaluate,
    extract,
    mcp,
    memory,
    read,
    relations,
    report,
    reproduce,
    serve,
    teach,
    train,
)
from personagraph.cli.console import report_error
from personagraph.errors import PersonagraphError

app = typer.Typer(
    help="Tell who the people in conversations are: facts and relations, each with the words that show it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    extract.extract,
    report.report,
    read.read,
    relations.relations,
    serve.serve,
    mcp.mcp,
    train.train,
    teach.teach,
    evaluate.evaluate,
):
    app.command()(command)
app.add_typer(memory.app, name="memory")
app.add_typer(datasets.app, name="datasets")
app.add_typer(reproduce.app, name="reproduce")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app()
    except (PersonagraphError, OSError) as error:
        report_error(error)
        raise SystemExit(1) from None
