"""personagraph evaluate"""

import json
import sys
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.datasets import DataOption
from personagraph.cli.options import CorpusArgument, MinScoreOption, ModelOption
from personagraph.cli.progress import progress_bar
from personagraph.corpus.labelled import Verdict, examples, for_built_in, for_own
from personagraph.errors import InputError
from personagraph.metrics import Tally


def evaluate(
    corpus: CorpusArgument,
    model: ModelOption = None,
    data: DataOption = None,
    min_score: MinScoreOption = None,
    dev: Annotated[bool, typer.Option("--dev", help="Score only the tenth that training holds out.")] = False,
    errors: Annotated[bool, typer.Option("--errors", help="List each wrong and missed statement first.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Score a model on labelled conversations: precision, recall and F1, in all and by relation."""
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
    tallies = evaluation.tally_by_relation(verdicts) | evaluation.tally_by_part(verdicts)
    if as_json:
        print(json.dumps({name: tally.percentages() for name, tally in tallies.items()}))
    else:
        _print_table(tallies)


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
