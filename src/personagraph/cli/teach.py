"""personagraph teach"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.options import ModelOption, RelationOption, RelationsOption, definitions
from personagraph.metrics import Tally


def teach(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="The model folder.")],
    relation: RelationOption = None,
    relations: RelationsOption = None,
    model: ModelOption = None,
) -> None:
    """Fit relations of your own to their examples, score them, and write a folder for --model."""
    from personagraph import teaching
    from personagraph.outputs.table import console_for, plain_table

    progress = teaching.teach(definitions(relation, relations), output, model=model)
    table = plain_table("Relation", "Values", "F1, description alone", "F1, taught (held out)")
    for name, (described, taught) in progress.items():
        table.add_row(name, str(taught.right + taught.missed), _f1(described), _f1(taught))
    console_for(sys.stdout).print(table)
    report(f"Wrote {output}. Use it with --model.")


def _f1(tally: Tally) -> str:
    return str(tally.percentages()["f1"]) if tally.right + tally.missed else "no examples"
