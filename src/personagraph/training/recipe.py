"""From a corpus to a model folder: train, export, quantise and calibrate."""

import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from personagraph.corpus.evaluation import Reading, judge, read_examples, tally_by_part
from personagraph.corpus.labelled import Example
from personagraph.extraction.manifest import LOWER_FILE, TOKENIZER_FILE, UPPER_FILE, Manifest
from personagraph.extraction.model import FactModel
from personagraph.relations import RELATIONS
from personagraph.training.calibration import best_threshold, calibrate, dev_examples, highest_gate
from personagraph.training.export import export
from personagraph.training.loop import OnStep
from personagraph.training.material import Material
from personagraph.training.network import FactNetwork
from personagraph.training.onnx_files import quantise
from personagraph.training.settings import Settings
from personagraph.training.trainee import Trainee


def train(material: Material, output: Path, settings: Settings, checkpoint: Path, on_step: OnStep) -> Manifest:
    """Write a model to `output`, which is untouched until the model is whole."""
    trainee = Trainee(settings)
    trainee.fit(material.epochs(trainee.windows, settings), checkpoint, on_step)
    dev = material.dev()
    record = asdict(settings) | {
        "start_from": "a checkpoint" if settings.start_from else "the encoder",
        "distilled": bool(material.teacher),
        "dev_turns": len(dev),
    }
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        trainee.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        manifest = _finish(trainee.network, folder, dev_examples(dev), record)
        output.mkdir(parents=True, exist_ok=True)
        for file in folder.iterdir():
            shutil.copyfile(file, output / file.name)
    return manifest


def _finish(network: FactNetwork, folder: Path, dev: list[Example], record: dict[str, Any]) -> Manifest:
    """Calibrate the int8 network, which is what users run, and record what int8 and the gate each cost."""

    def read(manifest: Manifest) -> list[Reading]:
        manifest.save(folder)
        return list(read_examples(FactModel(folder), dev))

    uncalibrated = Manifest(relations=tuple(RELATIONS))
    export(network, folder)
    in_float = read(uncalibrated)
    for name in LOWER_FILE, UPPER_FILE:
        quantise(folder / name)
    in_int8 = read(uncalibrated)
    manifest = _calibrated(FactModel(folder), in_int8)

    def figures(readings: list[Reading]) -> dict[str, dict[str, float]]:
        verdicts = [judge(reading, manifest, manifest.min_score) for reading in readings]
        return {part: tally.percentages() for part, tally in tally_by_part(verdicts).items()}

    stages = {"dev": read(manifest), "dev_without_gate": in_int8, "dev_in_float": in_float}
    recorded = manifest.model_copy(update={"training": record | {name: figures(each) for name, each in stages.items()}})
    recorded.save(folder)
    return recorded


def _calibrated(model: FactModel, readings: list[Reading]) -> Manifest:
    built_in = [reading for reading in readings if not reading.example.own]
    own = [reading for reading in readings if reading.example.own]
    manifest = Manifest(relations=tuple(RELATIONS), calibration=calibrate(built_in), own_calibration=calibrate(own))
    manifest = manifest.model_copy(update={"min_score": best_threshold(built_in or own, manifest)})
    return manifest.model_copy(update={"min_gate": highest_gate(model, built_in, manifest)})
