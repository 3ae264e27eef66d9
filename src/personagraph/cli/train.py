"""personagraph train"""

from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.datasets import DataOption
from personagraph.cli.options import CorpusArgument
from personagraph.cli.progress import training_progress
from personagraph.errors import needs_extra
from personagraph.training.settings import Settings


def train(
    corpus: CorpusArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="The model folder.")],
    data: DataOption = None,
    encoder: Annotated[str, typer.Option(help="A BERT or RoBERTa model's name or folder.")] = Settings.encoder,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the corpus.")] = Settings.epochs,
    learning_rate: Annotated[float, typer.Option(min=0, help="The encoder's peak rate.")] = Settings.learning_rate,
    frozen_layers: Annotated[int, typer.Option(min=0, help="Lower layers to leave alone.")] = Settings.frozen_layers,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the new weights and the batches.")] = Settings.seed,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the checkpoint here. By default it is in DIR until the run is done."),
    ] = None,
    start_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Train further from an earlier run's checkpoint.")
    ] = None,
    rehearse: Annotated[
        list[Path] | None, typer.Option(metavar="CORPUS", help="Mix in a sample of this, to keep what was learnt.")
    ] = None,
    rehearsal: Annotated[float, typer.Option(min=0, help="Rehearsed turns for each new one.")] = Settings.rehearsal,
    teacher: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Learn from this model's reading of the corpus too.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, typer.Option(metavar="CORPUS", help="Conversations for the teacher alone to label.")
    ] = None,
) -> None:
    """Train, quantise and calibrate a fact model. Run it again to resume after an interruption."""
    from personagraph.corpus.files import read_corpus

    conversations, rehearsed, unread = (read_corpus(paths or [], data) for paths in (corpus, rehearse, unlabelled))
    with needs_extra("train"):
        from personagraph.training import recipe
        from personagraph.training.material import Material
    material = Material(conversations, rehearsed, unread, teacher)
    settings = Settings(
        encoder=encoder,
        epochs=epochs,
        learning_rate=learning_rate,
        rehearsal=rehearsal,
        frozen_layers=frozen_layers,
        seed=seed,
        start_from=start_from,
    )
    saved = checkpoint or output / "checkpoint.pt"
    if teacher:
        report(f"{teacher} reads the corpus before the first step.")
    with training_progress(reports=50) as on_step:
        manifest = recipe.train(material, output, settings, saved, on_step)
    if checkpoint is None:
        saved.unlink()
    dev = manifest.training["dev"]["built-in"]
    report(
        f"Wrote {output}. On dev data at {manifest.min_score}: precision {dev['precision']}, recall {dev['recall']}."
    )
