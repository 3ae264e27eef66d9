"""`personagraph reproduce`: run a published experiment."""

import json
from dataclasses import replace
from enum import StrEnum
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.datasets import DataOption
from personagraph.cli.methods import METHODS, command_for
from personagraph.cli.paed import generator, paed
from personagraph.cli.people import people, teacher
from personagraph.cli.personaext import personaext
from personagraph.cli.progress import training_progress
from personagraph.errors import needs_extra
from personagraph.research.stages import write_json
from personagraph.research.zero_shot.settings import Plan

app = typer.Typer(help="Run a published experiment.", no_args_is_help=True)
for command in paed, generator, personaext, people, teacher:
    app.command()(command)
for method, purpose in METHODS.items():
    app.command(method, help=purpose)(command_for(method))

_DEFAULT = Plan().settings


class TripletSet(StrEnum):
    PERSONAEXT = "personaext"
    FEWREL = "fewrel"


_FOLDS = {TripletSet.PERSONAEXT: range(5), TripletSet.FEWREL: range(2)}
_UNSEEN = (5, 10, 15)


@app.command()
def zero_shot(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="For predictions and checkpoints.")
    ] = Path("build/zero-shot"),
    results: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the figures here too.")] = None,
    data: DataOption = None,
    dataset: Annotated[list[TripletSet] | None, typer.Option(help="Repeats. Default: both.")] = None,
    unseen: Annotated[
        list[int] | None, typer.Option(min=1, help="Test relations. Repeats. Default: 5, 10, 15.")
    ] = None,
    fold: Annotated[list[int] | None, typer.Option(min=0, help="Repeats. Default: 0-4, and 0-1 of FewRel.")] = None,
    encoder: Annotated[str, typer.Option(help="A BERT or RoBERTa model's name or folder.")] = _DEFAULT.encoder,
    epochs: Annotated[int, typer.Option(min=1)] = _DEFAULT.epochs,
    per_relation: Annotated[int, typer.Option(min=1, help="Sentences a relation in each epoch.")] = Plan.per_relation,
    learning_rate: Annotated[float, typer.Option(min=0, help="The encoder's peak rate.")] = _DEFAULT.learning_rate,
    frozen_layers: Annotated[int, typer.Option(min=0, help="Lower layers to leave alone.")] = _DEFAULT.frozen_layers,
) -> None:
    """Train the fact model's architecture on each fold's seen relations, and score the unseen ones as PAED does.

    Run it again to resume: finished folds are kept.
    """
    with needs_extra("train"):
        from personagraph.research.zero_shot.experiment import Run, figures_of, summary
    settings = replace(
        _DEFAULT, encoder=encoder, epochs=epochs, learning_rate=learning_rate, frozen_layers=frozen_layers
    )
    plan, figures = Plan(settings, per_relation), {}
    for name in dataset or TripletSet:
        for run in (Run(name.value, *each) for each in product(unseen or _UNSEEN, fold or _FOLDS[name])):
            with training_progress(reports=4) as on_step:
                figures[run] = figures_of(run, plan, data, output, on_step)
            report(f"{run}: accuracy {figures[run]['accuracy']}")
    means = summary(figures, plan)
    print(json.dumps(means, indent=2))
    if results:
        write_json(results, means, indent=2)
