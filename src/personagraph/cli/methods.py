"""`personagraph reproduce baselines`, `trend`, `drex` and `socaog`. They take the same options."""

import json
from collections.abc import Callable
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.datasets import DataOption
from personagraph.cli.progress import training_progress
from personagraph.errors import needs_extra
from personagraph.research.dialogue.settings import Plan
from personagraph.research.stages import Listener, write_json

METHODS = {
    "baselines": "BERT and BERT-S (Yu et al. 2020) on DialogRE, one pair a pass.",
    "trend": "TREND (Lin et al. 2022) on DialogRE and DDRel, with and without its gate.",
    "drex": "D-REX (Albalak et al. 2022) on DialogRE, beside its joint baseline.",
    "socaog": "SocAoG (Qiu et al. 2021) on DialogRE, beside its reduced form.",
}


def command_for(method: str) -> Callable[..., None]:
    def command(
        output: Annotated[
            Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="For stages and predictions.")
        ] = Path("build/dialogue"),
        results: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the figures here too.")] = None,
        data: DataOption = None,
        encoder: Annotated[str, typer.Option(help="A BERT or RoBERTa model's name or folder.")] = Plan.encoder,
        ranker_epochs: Annotated[int, typer.Option(min=1, help="Of the shared first stage.")] = Plan.ranker_epochs,
        epochs: Annotated[int, typer.Option(min=1, help="Of each of the method's own stages.")] = Plan.epochs,
        share: Annotated[
            float, typer.Option(min=0.01, max=1, help="Of the data in each of those epochs.")
        ] = Plan.share,
        frozen_layers: Annotated[int, typer.Option(min=0, help="Lower layers to leave alone in them.")] = 0,
        conversational: Annotated[bool, typer.Option(help="Measure F1c too.")] = Plan.conversational,
        seed: Annotated[int, typer.Option(min=0, help="Seeds the new weights, names and batches.")] = Plan.seed,
    ) -> None:
        with needs_extra("train"):
            from personagraph.research.dialogue.bench import Bench

            compare = import_module(f"personagraph.research.dialogue.{method}").compare
        plan = Plan(encoder, ranker_epochs, epochs, share, frozen_layers, conversational, seed)
        with training_progress(reports=5) as on_step:
            figures = compare(Bench(plan, data, output, Listener(report, on_step))) | {"plan": asdict(plan)}
        print(json.dumps(figures, indent=2))
        if results:
            write_json(results, figures, indent=2)

    return command
