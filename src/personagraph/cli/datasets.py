"""`personagraph datasets`: get the public data sets."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.datasets import DATASETS, GITHUB, Dataset, dataset_named

DataOption = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", file_okay=False, help="The folder of public data sets, if not the cache."),
]

app = typer.Typer(help="Get the public data sets.", no_args_is_help=True)


@app.command()
def download(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="The sets to download.")] = None,
    all_sets: Annotated[bool, typer.Option("--all", help="Download every set.")] = False,
    data: DataOption = None,
    mirror: Annotated[str, typer.Option(metavar="URL", help="A server with the same paths as the default.")] = GITHUB,
) -> None:
    """Download public data sets. With no name, list them with their terms and sizes."""
    chosen = dict.fromkeys([*(names or ()), *(DATASETS if all_sets else ())])
    if chosen:
        _download([dataset_named(name) for name in chosen], data, mirror)
    else:
        print(*map(_describe, DATASETS.values()), sep="\n")
        total = sum(dataset.megabytes for dataset in DATASETS.values())
        report(f"Nothing was downloaded. Name the sets that you want, or pass --all ({total:.0f} MB).")


def _download(datasets: list[Dataset], data: Path | None, mirror: str) -> None:
    from rich.console import Console
    from rich.progress import track

    from personagraph.datasets.download import download

    for dataset in datasets:
        report(_describe(dataset))
        progress = partial(track, description="  Downloading", console=Console(stderr=True))
        report(f"  Ready in {download(dataset, data, mirror, progress)}")


def _describe(dataset: Dataset) -> str:
    return (
        f"{dataset.name} ({dataset.megabytes} MB)\n"
        f"  {dataset.summary}\n"
        f"  Credit: {dataset.credit}\n"
        f"  Terms: {dataset.terms}"
    )
