"""personagraph extract"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, TextIO

import typer

from personagraph.cli.cluster import extract_on_ray
from personagraph.cli.inputs import Inputs, with_inputs
from personagraph.cli.options import (
    AboutOption,
    ExcludeOption,
    InferOption,
    MinScoreOption,
    ModelOption,
    OnlyOption,
    RelationOption,
    RelationsOption,
    check_not_an_input,
    definitions,
)
from personagraph.cli.progress import turn_progress
from personagraph.cli.results import results_about
from personagraph.errors import OptionError
from personagraph.extractor import Extractor
from personagraph.outputs import Format


@with_inputs
def extract(
    inputs: Inputs,
    output_format: Annotated[
        Format | None, typer.Option("--format", help="Default: by the ending of -o, else table.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="PATH", help="Write to this file, or with --ray this folder."),
    ] = None,
    about: AboutOption = None,
    relation: RelationOption = None,
    relations: RelationsOption = None,
    only: OnlyOption = None,
    exclude: ExcludeOption = None,
    min_score: MinScoreOption = None,
    infer: InferOption = False,
    model: ModelOption = None,
    threads: Annotated[int | None, typer.Option(min=1, help="Cores to use. Default: all.")] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on Ray: local, auto or HOST:PORT. Writes Parquet.")
    ] = None,
) -> None:
    """Find the facts about the people in conversations."""
    if ray is not None:  # its workers have another working folder
        model, relations = model and model.absolute(), [file.expanduser().absolute() for file in relations or ()]
    new_extractor = partial(
        Extractor,
        relations=definitions(relation, relations),
        model=model,
        only=only or None,
        exclude=exclude,
        min_score=min_score,
        infer=infer,
    )
    if ray is None:
        _extract_here(inputs, new_extractor(threads=threads), about, output, output_format)
    elif output is None:
        raise OptionError("--ray needs -o DIR, a new folder for the Parquet files.")
    elif output_format:
        raise OptionError("--ray writes Parquet, so --format does not apply.")
    else:
        extract_on_ray(inputs, lambda: partial(results_about, new_extractor(threads=1), about), ray, output, threads)


def _extract_here(
    inputs: Inputs, extractor: Extractor, about: str | None, output: Path | None, output_format: Format | None
) -> None:
    if output and output.is_dir():
        raise OptionError(f"{output} is a folder. Name a file for -o.")
    if output:
        check_not_an_input(output, inputs.files)
    output_format = output_format or _format_for(output)
    with turn_progress() as on_turn:
        results = results_about(extractor, about, inputs, on_turn)
        # Input that gives nothing leaves an existing output file as it was.
        if first := next(iter(results), None):
            with _opened(output) as file:
                output_format.write(chain([first], results), extractor.relations, file)


def _format_for(output: Path | None) -> Format:
    ending = output.suffix.lower() if output else ""
    formats = {"": Format.TABLE, ".txt": Format.TABLE, ".json": Format.JSONL} | {f".{each}": each for each in Format}
    if ending not in formats:
        raise OptionError(
            f"cannot write a {ending} file. Use .csv, .jsonl, .graphml or .txt, or give --format. "
            "`personagraph report` writes HTML."
        )
    return formats[ending]


@contextmanager
def _opened(output: Path | None) -> Iterator[TextIO]:
    if output is None:
        yield sys.stdout
        return
    # Excel reads a CSV file as UTF-8 only if it opens with a byte-order mark.
    with output.open("w", encoding="utf-8-sig" if output.suffix.lower() == ".csv" else "utf-8") as file:
        yield file
