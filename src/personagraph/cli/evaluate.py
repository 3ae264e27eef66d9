"""personagraph evaluate"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.datasets import DataOption
from personagraph.cli.evaluate_people import PUBLIC_SETS, on_public_set, on_sketches
from personagraph.cli.options import CorpusArgument, MinScoreOption, ModelOption
from personagraph.cli.progress import progress_bar
from personagraph.corpus.labelled import Verdict, examples, for_built_in, for_own
from personagraph.errors import InputError, OptionError
from personagraph.metrics import Tally


def evaluate(
    corpus: CorpusArgument,
    model: ModelOption = None,
    data: DataOption = None,
    min_score: MinScoreOption = None,
    dev: Annotated[bool, typer.Option("--dev", help="Score only the tenth that training holds out.")] = False,
    errors: Annotated[bool, typer.Option("--errors", help="List each wrong and missed statement first.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    infer: Annotated[
        bool, typer.Option("--infer", help="Score the people model on files like corpus/inferred.")
    ] = False,
    swap_names: Annotated[bool, typer.Option("--swap-names", help="Give DialogRE's people other names.")] = False,
    predictions: Annotated[Path | None, typer.Option(metavar="FILE", help="Write those for a public set here.")] = None,
) -> None:
    """Score a model on labelled conversations. In place of CORPUS, `dialogre` or `ddrel` scores the people model."""
    name = " ".join(map(str, corpus))
    is_public = name in PUBLIC_SETS
    misplaced = {
        "--swap-names": swap_names and name != "dialogre",
        "--predictions": predictions and not is_public,
        "--min-score": min_score is not None and is_public,
        "--errors": errors and (infer or is_public),
    }
    if option := next((option for option, is_misplaced in misplaced.items() if is_misplaced), None):
        raise OptionError(f"{option} does not apply to {name}{' with --infer' * infer}")
    if is_public:
        figures = on_public_set(name, model, data, "dev" if dev else "test", swap_names, predictions)
        print(json.dumps(figures) if as_json else "\n".join(f"{measure}: {each}" for measure, each in figures.items()))
        return
    tallies = (
        on_sketches(corpus, model, min_score, dev) if infer else _on_corpus(corpus, model, data, min_score, dev, errors)
    )
    if as_json:
        print(json.dumps({name: tally.percentages() for name, tally in tallies.items()}))
    else:
        _print_table(tallies)


def _on_corpus(
    corpus: list[Path], model: Path | None, data: Path | None, min_score: float | None, dev: bool, errors: bool
) -> dict[str, Tally]:
    from personagraph.corpus import evaluation
    from personagraph.corpus.files import read_corpus
    from personagraph.extraction.model import FactModel

    fact_model = FactModel(model)
    manifest = fact_model.manifest
    threshold = manifest.min_score if min_score is None else min_score
    labelled = list(examples(each for each in read_corpus(corpus, data) if each.is_dev or not dev))
    turns = for_built_in(labelled) + for_own(labelled)
    if not turns:
        raise InputError("no turn to score." + " None of these conversations is in the dev tenth." * dev)
    verdicts = []
    with progress_bar("turns") as advance:
        for reading in evaluation.read_examples(fact_model, turns):
            verdicts.append(evaluation.judge(reading, manifest, threshold))
            advance(len(verdicts), len(turns))
    report(f"Scored {len(turns):,} turns at {threshold}.")
    if errors:
        _list_errors(verdicts)
    return evaluation.tally_by_relation(verdicts) | evaluation.tally_by_part(verdicts)


def _list_errors(verdicts: list[Verdict]) -> None:
    for example, _, wrong, missed in verdicts:
        if wrong or missed:
            turns = [f"  {turn.speaker}: {turn.text}" for _, turn in example.exchange]
            faults = [f"  wrong: {label}" for label in wrong] + [f"  missed: {label}" for label in missed]
            print(example.origin, *turns, *faults, "", sep="\n")


def _print_table(tallies: dict[str, Tally]) -> None:
    from personagraph.outputs.table import console_for, plain_table

    table = plain_table("Relation", "Labels", "Precision", "Recall", "F1")
    for name, tally in tallies.items():
        table.add_row(name, str(tally.right + tally.missed), *map(str, tally.percentages().values()))
    console_for(sys.stdout).print(table)
