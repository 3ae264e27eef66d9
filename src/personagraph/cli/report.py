"""personagraph report"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli import console
from personagraph.cli.inputs import Inputs, with_inputs
from personagraph.cli.memory import DEFAULT_DATABASE, DatabaseOption, open_existing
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
from personagraph.outputs.report import DEFAULT_CONTEXT, DEFAULT_TITLE, Report
from personagraph.results import Facts


@with_inputs
def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="PAGE", dir_okay=False, help="The HTML file.")],
    inputs: Inputs | None = None,
    user: Annotated[str | None, typer.Option(metavar="ID", help="Report on this stored user, not on files.")] = None,
    database: DatabaseOption = DEFAULT_DATABASE,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The page's heading.")] = DEFAULT_TITLE,
    context: Annotated[int, typer.Option(min=0, help="Turns to hold on each side of a quote.")] = DEFAULT_CONTEXT,
    whole_chat: Annotated[bool, typer.Option("--whole-chat", help="Hold every turn, in full.")] = False,
    about: AboutOption = None,
    relation: RelationOption = None,
    relations: RelationsOption = None,
    only: OnlyOption = None,
    exclude: ExcludeOption = None,
    min_score: MinScoreOption = None,
    infer: InferOption = False,
    model: ModelOption = None,
) -> None:
    """Write one HTML page of the people, their relations and the evidence."""
    _check_output(output, inputs.files if inputs else [database])
    choose = partial(Extractor, only=only or None, exclude=exclude)
    if inputs and user is None:
        extractor = choose(relations=definitions(relation, relations), model=model, min_score=min_score, infer=infer)
        with turn_progress() as on_turn:
            results = list(results_about(extractor, about, inputs, on_turn))
        if not results:
            return  # input that gives nothing leaves an existing page as it was
        page = Report(results, title=title, context=context, whole_chat=whole_chat)
    elif user is not None and not inputs:
        for_files = {
            "--context": context not in (0, DEFAULT_CONTEXT),
            "--whole-chat": whole_chat,
            "--relation": relation,
            "--relations": relations,
            "--infer": infer,
            "--model": model,
        }
        if option := next((name for name, is_given in for_files.items() if is_given), None):
            raise OptionError(f"{option} needs files: a store keeps facts and their quotes, not the conversations")
        page = Report(_from_store(database, user, choose, min_score, about), title=title)
    else:
        raise OptionError("give either files or --user, such as: personagraph report chat.txt -o people.html")
    page.save(output)
    console.report(f"Wrote {output}. It holds {page.holdings}.")


def _check_output(output: Path, sources: list[str]) -> None:
    """Before the work, which may be long."""
    if not output.parent.is_dir():
        raise OptionError(f"{output.parent} is not a folder. Choose another file for -o.")
    check_not_an_input(output, sources)


def _from_store(
    database: str, user: str, choose: Callable[..., Extractor], min_score: float | None, about: str | None
) -> Facts:
    from personagraph.memory import Memory

    with open_existing(database) as memory:
        stored = memory.extractor.relations.own  # --only and --exclude may name these
        if not memory.facts(user_id=user, history=True):
            raise OptionError(f"no facts are stored for {user!r}. Check --user and --db.")
    with Memory(database, extractor=choose(relations=stored, min_score=min_score or 0)) as memory:
        return memory.facts(user_id=user, person=about, history=True)
