"""`personagraph reproduce personaext`"""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.datasets import DataOption
from personagraph.cli.progress import training_progress
from personagraph.datasets.persona_chat import convai2, dialogue_nli, read_dialogues
from personagraph.errors import needs_extra
from personagraph.research.personaext.settings import Plan
from personagraph.research.stages import Listener, write_json


def personaext(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Dialogues in ConvAI2's format. Default: ConvAI2.")
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="For the corpora, sheets and stages.")
    ] = Path("build/personaext"),
    results: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the figures here too.")] = None,
    data: DataOption = None,
    corrections: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of corrected labels.")] = None,
    votes: Annotated[Path | None, typer.Option(metavar="FILE", help="Two judges' votes on the corrections.")] = None,
    judged: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A judge's scores for the sampled labels. Repeats.")
    ] = None,
    encoder: Annotated[str, typer.Option(help="A BERT or RoBERTa model's name or folder.")] = Plan.encoder,
    pairs: Annotated[int, typer.Option(min=3, help="Pairs of sentences to train the classifiers on.")] = Plan.pairs,
    learning_rate: Annotated[float, typer.Option(min=0, help="The peak rate.")] = Plan.schedule.learning_rate,
    dialogues: Annotated[int | None, typer.Option(min=1, help="Label only this many. Default: all.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the weights, pairs and samples.")] = Plan.seed,
) -> None:
    """Label dialogues with their speakers' persona triplets, as PersonaExt was built, and write them as a corpus.

    Run it again to resume, or to add corrections, votes and judgements: the classifier's work is kept.
    """
    given = [dialogue for file in files for dialogue in read_dialogues(file)] if files else convai2(data)
    known = dialogue_nli(data)
    with needs_extra("train"):
        from personagraph.research.personaext.construction import construct
        from personagraph.research.personaext.corrections import read_corrections, voted
    plan = Plan(encoder, replace(Plan.schedule, learning_rate=learning_rate), pairs, dialogues, seed)
    corrected = read_corrections(corrections) if corrections else {}
    corrected, vote = voted(corrected, votes) if votes else (corrected, None)
    with training_progress(reports=10) as on_step:
        figures = construct(given, known, corrected, judged or (), plan, output, Listener(report, on_step))
    figures |= {"vote": vote, "plan": asdict(plan)}
    print(json.dumps(figures, indent=2))
    if results:
        write_json(results, figures, indent=2)
