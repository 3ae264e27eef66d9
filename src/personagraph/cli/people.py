"""`personagraph reproduce people` and `teacher`: train the people model."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from personagraph.cli.datasets import DataOption
from personagraph.cli.progress import training_progress
from personagraph.errors import needs_extra
from personagraph.research.dialogue.settings import PEOPLE, TEACHER

_Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="The model folder.")]
_Checkpoint = Annotated[Path, typer.Option(metavar="FILE", help="Where the run is kept, to resume or go on from.")]
_Encoder = Annotated[str, typer.Option(help="A BERT or RoBERTa model's name or folder.")]
_Epochs = Annotated[int, typer.Option(min=1, help="Passes over DialogRE.")]
_LearningRate = Annotated[float, typer.Option(min=0, help="The encoder's peak rate.")]
_FrozenLayers = Annotated[int, typer.Option(min=0, help="Lower layers to leave alone.")]


def people(
    output: _Output = Path("build/people"),
    checkpoint: _Checkpoint = Path("build/people.pt"),
    corpus: Annotated[Path, typer.Option(metavar="DIR", help="The project's corpus folder.")] = Path("corpus"),
    data: DataOption = None,
    encoder: _Encoder = PEOPLE.encoder,
    epochs: _Epochs = PEOPLE.epochs,
    learning_rate: _LearningRate = PEOPLE.learning_rate,
    frozen_layers: _FrozenLayers = PEOPLE.frozen_layers,
    teacher: Annotated[Path | None, typer.Option(metavar="DIR", help="Also learn from this model's answers.")] = None,
    start_from: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on from this checkpoint.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the new weights, names and batches.")] = PEOPLE.seed,
) -> None:
    """Train, quantise and calibrate the people model. Run it again to resume."""
    with needs_extra("train"):
        from personagraph.research.dialogue.people import train_people
    settings = replace(
        PEOPLE,
        encoder=encoder,
        epochs=epochs,
        learning_rate=learning_rate,
        frozen_layers=frozen_layers,
        start_from=start_from,
        seed=seed,
    )
    with training_progress(reports=50) as on_step:
        manifest = train_people(corpus, data, teacher, output, settings, checkpoint, on_step)
    print(json.dumps(manifest.training["dev"]))


def teacher(
    output: _Output = Path("build/teacher"),
    checkpoint: _Checkpoint = Path("build/teacher.pt"),
    data: DataOption = None,
    encoder: _Encoder = TEACHER.encoder,
    epochs: _Epochs = TEACHER.epochs,
    learning_rate: _LearningRate = TEACHER.learning_rate,
    frozen_layers: _FrozenLayers = TEACHER.frozen_layers,
) -> None:
    """Train the people model's design on a larger encoder, for DialogRE alone. Run it again to resume."""
    with needs_extra("train"):
        from personagraph.research.dialogue.people import train_teacher
    settings = replace(
        TEACHER, encoder=encoder, epochs=epochs, learning_rate=learning_rate, frozen_layers=frozen_layers
    )
    with training_progress(reports=50) as on_step:
        manifest = train_teacher(data, output, settings, checkpoint, on_step)
    print(json.dumps(manifest.training["dev"]))
