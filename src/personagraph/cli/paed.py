"""`personagraph reproduce paed` and `generator`"""

import json
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from personagraph.cli.console import report
from personagraph.cli.datasets import DataOption
from personagraph.cli.progress import training_progress
from personagraph.errors import needs_extra
from personagraph.research.paed.results import accuracy_by_size, add_run, read_results
from personagraph.research.paed.settings import OWN_RELATIONS, Decoding, Plan, Pretrained, Sampler
from personagraph.research.stages import Listener, Schedule

_GENERATOR, _EXTRACTOR, _SYNTHETIC = Plan.generator_schedule, Plan.extractor_schedule, Plan.synthetic_schedule


def _setting(text: str, least: int = 1, most: int | None = None) -> Any:
    return typer.Option(help=text, min=least, max=most, rich_help_panel="Settings and budget")


def paed(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="For stages and pictures.")
    ] = Path("build/paed"),
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Merge the figures into this. Default: DIR/results.json.")
    ] = None,
    data: DataOption = None,
    dataset: Annotated[Literal["personaext", "fewrel"], typer.Option()] = "personaext",
    unseen: Annotated[list[int] | None, typer.Option(min=1, help="Test relations. Repeats. Default: 10.")] = None,
    fold: Annotated[list[int] | None, typer.Option(min=0, help="Repeats. Default: 0-4.")] = None,
    sampler: Annotated[
        list[Sampler] | None, typer.Option(help="Repeats. Default: meta-vae (PAED) and none (RelationPrompt).")
    ] = None,
    decoding: Annotated[list[Decoding] | None, typer.Option(help="Score PAED with this too. Repeats.")] = None,
    size: Annotated[
        list[int] | None, typer.Option(min=1, help="Train PAED on this many samples a relation too. Repeats.")
    ] = None,
    generator: Annotated[str, typer.Option(help="A GPT-2 model's name or folder.")] = Plan.generator.name,
    extractor: Annotated[str, typer.Option(help="A BART model's name or folder.")] = Plan.extractor.name,
    per_relation: Annotated[int | None, _setting("Samples of a seen relation in each epoch. Default: all.")] = None,
    generator_epochs: Annotated[int, _setting("On the seen relations.")] = _GENERATOR.epochs,
    generator_rate: Annotated[float, _setting("The peak learning rate.", 0)] = _GENERATOR.learning_rate,
    generator_batch: Annotated[int, _setting("Samples in a batch.")] = _GENERATOR.batch_size,
    extractor_epochs: Annotated[int, _setting("On the seen relations.")] = _EXTRACTOR.epochs,
    extractor_rate: Annotated[float, _setting("The peak learning rate.", 0)] = _EXTRACTOR.learning_rate,
    extractor_batch: Annotated[int, _setting("Positives in a batch, in both stages.")] = _EXTRACTOR.batch_size,
    samples: Annotated[int, _setting("Synthetic samples for each unseen relation.")] = Plan.samples,
    synthetic_epochs: Annotated[int, _setting("Of the extractor's second stage.")] = _SYNTHETIC.epochs,
    synthetic_rate: Annotated[float, _setting("That stage's peak learning rate.", 0)] = _SYNTHETIC.learning_rate,
    vae_epochs: Annotated[int, _setting("Of the Meta-VAE.")] = Plan.vae_schedule.epochs,
    negatives: Annotated[int, _setting("For each positive.")] = Plan.negatives,
    csc_weight: Annotated[float, _setting("Of the contrastive loss.", 0)] = Plan.csc_weight,
    frozen_layers: Annotated[int, _setting("Lower layers to leave alone, with the embeddings.", 0)] = 0,
    dropout: Annotated[float, _setting("Of both pretrained models.", 0, 1)] = Pretrained.dropout,
    test_sentences: Annotated[int | None, _setting("Single-triplet sentences to score. Default: all.")] = None,
    seed: Annotated[int, _setting("Of the weights, batches and samples.", 0)] = Plan.seed,
) -> None:
    """Train and score PAED (Zhu et al. 2023), RelationPrompt and the ablations. The defaults are the paper's.

    Run it again to resume, or to add variants: finished stages are kept.
    """
    plan = Plan(
        generator=Pretrained(generator, frozen_layers, dropout),
        extractor=Pretrained(extractor, frozen_layers, dropout),
        generator_schedule=Schedule(generator_epochs, generator_rate, generator_batch),
        extractor_schedule=Schedule(extractor_epochs, extractor_rate, extractor_batch),
        synthetic_schedule=Schedule(synthetic_epochs, synthetic_rate, extractor_batch),
        vae_schedule=replace(Plan.vae_schedule, epochs=vae_epochs),
        per_relation=per_relation,
        samples=samples,
        negatives=negatives,
        csc_weight=csc_weight,
        test_sentences=test_sentences,
        seed=seed,
    )
    file = results or output / "results.json"
    merged = read_results(file, dataset, plan)
    with needs_extra("train"):
        from personagraph.research.paed.experiment import Experiment, Variant
        from personagraph.research.zero_shot.experiment import Run
    main = Variant(Sampler.META_VAE, samples)
    variants = [Variant(each, samples) for each in sampler or (Sampler.META_VAE, Sampler.NONE)]
    variants += [main] * bool(decoding) + [Variant(Sampler.META_VAE, each) for each in size or ()]
    runs = [Run(dataset, *each) for each in product(unseen or [10], fold or range(5))]
    for run, loaded in [(run, run.load(data)) for run in runs]:
        with training_progress(reports=10) as on_step:
            experiment = Experiment(loaded, plan, output / str(run), Listener(report, on_step))
            for variant in dict.fromkeys(variants):
                figures = experiment.figures(variant, decoding if decoding and variant == main else ())
                merged = add_run(file, plan, run._asdict() | variant._asdict() | figures)
                report(f"{run}, {variant.sampler}, {variant.samples} samples: accuracy {figures['accuracy']}")
        experiment.draw(accuracy_by_size(merged, *run))
    print(json.dumps(merged, indent=2))


def generator(
    corpus: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Files or folders, such as corpus/own.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="The generator's folder.")
    ] = Path("build/generator"),
    stages: Annotated[Path, typer.Option(metavar="DIR", help="Where the run is kept, to resume.")] = Path("build/paed"),
    pretrained: Annotated[str, typer.Option(help="A GPT-2 model's name or folder.")] = OWN_RELATIONS.generator.name,
    epochs: Annotated[int, typer.Option(min=1)] = OWN_RELATIONS.generator_schedule.epochs,
    learning_rate: Annotated[float, typer.Option(min=0)] = OWN_RELATIONS.generator_schedule.learning_rate,
    frozen_layers: Annotated[
        int, typer.Option(min=0, help="Lower layers to leave alone.")
    ] = OWN_RELATIONS.generator.frozen_layers,
) -> None:
    """Train PAED's generator on described relations, for `teach --generator`. Run it again to resume."""
    with needs_extra("train"):
        from personagraph.research.paed.own_relations import train_generator
    plan = Plan(
        generator=replace(OWN_RELATIONS.generator, name=pretrained, frozen_layers=frozen_layers),
        generator_schedule=replace(OWN_RELATIONS.generator_schedule, epochs=epochs, learning_rate=learning_rate),
    )
    with training_progress(reports=10) as on_step:
        train_generator(corpus, plan, output, stages, on_step)
    report(f"Wrote {output}. Use it with teach --generator.")
