"""personagraph extract"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated, TextIO

import typer

from personagraph.cli.inputs import Inputs, with_inputs
from personagraph.cli.options import MinScoreOption, ModelOption, RelationOption, RelationsOption, definitions
from personagraph.cli.progress import Advance, progress_bar
from personagraph.conversation import Conversation
from personagraph.errors import OptionError
from personagraph.extractor import Extractor
from personagraph.outputs import Format, Results
from personagraph.profile import involves


@with_inputs
def extract(
    inputs: Inputs,
    output_format: Annotated[
        Format | None, typer.Option("--format", help="Default: by the ending of -o, else table.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", dir_okay=False, help="Write here.")
    ] = None,
    about: Annotated[str | None, typer.Option(metavar="PERSON", help="Only facts that involve this person.")] = None,
    relation: RelationOption = None,
    relations: RelationsOption = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this relation or group. Repeats.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave out and mask this relation or group. Repeats.")
    ] = None,
    min_score: MinScoreOption = None,
    model: ModelOption = None,
    threads: Annotated[int | None, typer.Option(min=1, help="Cores to use. Default: all.")] = None,
) -> None:
    """Find the facts about the people in conversations."""
    if output and output.exists() and any(Path(file).exists() and output.samefile(file) for file in inputs.files):
        raise OptionError(f"{output} is also an input. Choose another file for -o.")
    extractor = Extractor(
        relations=definitions(relation, relations),
        model=model,
        only=only or None,
        exclude=exclude,
        min_score=min_score,
        threads=threads,
    )
    with progress_bar("turns") as advance:
        results: Results = extractor.extract_many(inputs, on_turn=_TurnCounter(advance))
        if about:
            results = (
                (each, [fact for fact in facts if involves(fact, about, extractor.relations)])
                for each, facts in results
            )
        # Input that gives nothing leaves an existing output file as it was.
        if first := next(iter(results), None):
            with _opened(output) as file:
                (output_format or _format_for(output)).write(chain([first], results), extractor.relations, file)


class _TurnCounter:
    """Input is streamed, so the only total that is known is that of the conversations begun so far."""

    def __init__(self, advance: Advance) -> None:
        self._advance = advance
        self._done = self._begun = 0

    def __call__(self, conversation: Conversation) -> None:
        if self._done == self._begun:
            self._begun += len(conversation.turns)
        self._done += 1
        self._advance(self._done, self._begun)


def _format_for(output: Path | None) -> Format:
    ending = output.suffix.lower() if output else ""
    return {".csv": Format.CSV, ".jsonl": Format.JSONL, ".json": Format.JSONL}.get(ending, Format.TABLE)


@contextmanager
def _opened(output: Path | None) -> Iterator[TextIO]:
    if output is None:
        yield sys.stdout
        return
    # Excel reads a CSV file as UTF-8 only if it opens with a byte-order mark.
    with output.open("w", encoding="utf-8-sig" if output.suffix.lower() == ".csv" else "utf-8") as file:
        yield file
