"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from personagraph.definitions import Definition
from personagraph.errors import OptionError
from personagraph.readers.files import CHAT_SUFFIXES

CorpusArgument = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Labelled files, or folders of them.", show_default=False)
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder to use in place of the bundled one.")
]
MinScoreOption = Annotated[
    float | None,
    typer.Option(
        "--min-score", min=0, max=1, help="Ignore statements that score less. Default: the model's threshold."
    ),
]
InferOption = Annotated[
    bool, typer.Option("--infer", help="Also relations that show without being stated. Needs the people model.")
]
AboutOption = Annotated[str | None, typer.Option(metavar="PERSON", help="Only facts that involve this person.")]
OnlyOption = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this relation or group. Repeats.")]
ExcludeOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Leave out and mask this relation or group. Repeats.")
]
RelationOption = Annotated[
    list[str] | None,
    typer.Option("--relation", metavar="NAME=DESCRIPTION", help="A relation of your own. Repeats."),
]
RelationsOption = Annotated[
    list[Path] | None, typer.Option("--relations", metavar="FILE", help="A TOML file of your own relations. Repeats.")
]


def definitions(pairs: list[str] | None, files: list[Path] | None) -> list[Definition]:
    """What --relation and --relations give, for `Extractor(relations=...)` or `read_relations`."""
    given: list[Definition] = [*(files or ())]
    for pair in pairs or ():
        name, equals, description = pair.partition("=")
        if not equals:
            raise OptionError(f"expected --relation NAME=DESCRIPTION, not {pair!r}. A file goes after --relations.")
        given.append({name.strip(): description})
    return given


def check_not_an_input(output: Path, files: list[str]) -> None:
    if output.exists() and any(Path(file).exists() and output.samefile(file) for file in files):
        raise OptionError(f"{output} is also an input. Choose another file for -o.")
    is_within = any(Path(file).is_dir() and output.resolve().is_relative_to(Path(file).resolve()) for file in files)
    if is_within and output.suffix.lower() in CHAT_SUFFIXES:
        raise OptionError(f"{output} would be read as a chat. Choose a file outside the input folders for -o.")
