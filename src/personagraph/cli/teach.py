"""personagraph teach"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.options import ModelOption, RelationOption, RelationsOption, definitions
from personagraph.errors import needs_extra
from personagraph.metrics import Tally


def teach(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="The model folder.")],
    relation: RelationOption = None,
    relations: RelationsOption = None,
    model: ModelOption = None,
    generator: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Have this generator write examples where there are none.")
    ] = None,
) -> None:
    """Fit relations of your own to their examples, score them, and write a folder for --model."""
    from personagraph import teaching
    from personagraph.definitions import read_relations
    from personagraph.extraction.model import FactModel
    from personagraph.outputs.table import console_for, plain_table

    own = read_relations(definitions(relation, relations), replacing=FactModel(model).taught)
    if generator:
        with needs_extra("train"):
            from personagraph.research.paed.own_relations import completed
        own = completed(own, generator, report)
    progress = teaching.teach(own, output, model=model)
    table = plain_table("Relation", "Values", "F1, description alone", "F1, taught (held out)")
    for name, (described, taught) in progress.items():
        table.add_row(name, str(taught.right + taught.missed), _f1(described), _f1(taught))
    console_for(sys.stdout).print(table)
    report(f"Wrote {output}. Use it with --model.")


def _f1(tally: Tally) -> str:
    return str(tally.percentages()["f1"]) if tally.right + tally.missed else "no examples"
