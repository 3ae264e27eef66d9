"""PAED on one fold, stage by stage. Variants share every stage that their settings leave the same."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch

from personagraph.errors import OptionError
from personagraph.research.batching import Item, some
from personagraph.research.fine_tuning import train
from personagraph.research.paed import pictures, probe
from personagraph.research.paed.decoding import Candidate, decode
from personagraph.research.paed.extractor import Extractor, Group
from personagraph.research.paed.generator import Generator
from personagraph.research.paed.samplers import SAMPLERS, meta_vae, trained_pool
from personagraph.research.paed.samples import Sample, by_relation, samples_of
from personagraph.research.paed.scoring import Answers, accuracy, multi_triplet_scores
from personagraph.research.paed.settings import Decoding, Plan, Sampler
from personagraph.research.paed.synthesis import synthesize
from personagraph.research.stages import Listener, Schedule, cached, stage_file
from personagraph.research.zero_shot.triplets import Fold, Sentence, relations_in

_MOST_DEV_SAMPLES = 512


class Variant(NamedTuple):
    sampler: Sampler
    samples: int  # synthetic ones, for each unseen relation


class Experiment:
    def __init__(self, fold: Fold, plan: Plan, folder: Path, listener: Listener) -> None:
        self._fold, self._plan, self._folder, self._listener = fold, plan, folder, listener
        shared = fold, plan.per_relation, plan.seed
        self._generator_file = stage_file(folder, "generator.pt", *shared, plan.generator, plan.generator_schedule)
        self._extractor_file = stage_file(folder, "extractor.pt", *shared, plan.extractor, plan.extractor_schedule)

    def figures(self, variant: Variant, decodings: Iterable[Decoding] = ()) -> dict[str, Any]:
        """Greedy decoding is always scored, and triplet search wherever sentences have several triplets."""
        samples = self.synthetic_samples(variant.samples)
        extractor = cache(lambda: self.tuned_extractor(variant, samples))

        def answers(sentences: list[Sentence], relations: list[str], decoding: Decoding) -> Answers:
            return self._answers(variant, extractor, sentences, relations, decoding)

        single = self._some([each for each in self._fold.test if len(each.triplets) == 1], self._plan.test_sentences)
        several = [each for each in self._fold.test if len(each.triplets) > 1]
        seen, unseen = relations_in(self._fold.train), relations_in(self._fold.test)
        by_decoding = {each.value: accuracy(answers(single, unseen, each)) for each in (Decoding.GREEDY, *decodings)}
        return {
            "accuracy": by_decoding.pop(Decoding.GREEDY),
            **by_decoding,
            "generalized": accuracy(answers(single, seen + unseen, Decoding.GREEDY)),
            **(multi_triplet_scores(answers(several, unseen, Decoding.SEARCH)) if several else {}),
            "sentences": len(single),
            "multi_sentences": len(several),
            "synthetic": len(samples),
        }

    def generator(self) -> Generator:
        generator = Generator(self._plan.generator)
        self._train_on_seen(generator, generator.script, self._plan.generator_schedule, self._generator_file)
        return generator

    def extractor(self) -> Extractor:
        """After the first stage."""
        torch.manual_seed(self._plan.seed)
        extractor = Extractor(self._plan.extractor, self._plan.csc_weight)
        self._train_on_seen(extractor, extractor.group, self._plan.extractor_schedule, self._extractor_file)
        return extractor

    def synthetic_samples(self, count: int) -> list[Sample]:
        """For the dev and the test relations, of which only the names are used."""
        relations, folder = relations_in(self._fold.dev + self._fold.test), self._generator_file.with_suffix("")
        samples = synthesize(self.generator, relations, count, self._plan.seed, folder, self._listener.on_stage)
        if len(by_relation(samples)) < 2:
            raise OptionError("the generator wrote valid samples for fewer than two relations. Train it for longer.")
        return samples

    def tuned_extractor(self, variant: Variant, samples: list[Sample]) -> Extractor:
        """After the second stage: on synthetic samples, with negatives that are drawn anew in each epoch."""
        plan, file = self._plan, self._tuned_file(variant)
        self._listener.on_stage("Meta-VAE")
        pool, extractor = trained_pool(samples, plan, self._folder, self._listener.on_step), self.extractor()
        hard = meta_vae(pool, plan.negatives, Random(plan.seed))
        probed = [extractor.group(each, hard(each)) for each in self._some(samples, probe.GROUPS)]

        chance = Random(plan.seed)  # not the loop's, so that all samplers get the same batches of positives

        def epoch(_: Random) -> list[Group]:
            negatives = SAMPLERS[variant.sampler](pool, plan.negatives, chance)
            return [extractor.group(sample, negatives(sample)) for sample in samples]

        def on_step(step: int, steps: int, loss: float) -> None:
            probe.record(extractor, probed, file.with_suffix(".json"), step, steps)
            self._listener.on_step(step, steps, loss)

        cached(file.with_suffix(".json"), lambda: [probe.reading(extractor, probed, step=0)])
        self._listener.on_stage(f"Extractor on synthetic samples, with the sampler {variant.sampler}")
        train(extractor, epoch, plan.synthetic_schedule, plan.seed, file, on_step)
        return extractor

    def draw(self, accuracies: dict[int, float]) -> None:
        """Picture the variants that have been trained. `accuracies` are PAED's, by the number of samples."""
        files = {each.value: self._tuned_file(Variant(each, self._plan.samples)) for each in Sampler}
        readings = {name: probe.readings(file.with_suffix(".json")) for name, file in files.items() if file.exists()}
        pictures.draw_divergences(readings, self._folder / "divergence.png")
        if Sampler.META_VAE in readings:
            pictures.draw_representations(readings[Sampler.META_VAE], self._folder / "pca.png")
        if len(accuracies) > 1:
            pictures.draw_sizes(accuracies, self._folder / "sizes.png")

    def _train_on_seen(
        self, network: Generator | Extractor, item: Callable[[Sample], object], schedule: Schedule, file: Path
    ) -> None:
        pools, most = by_relation(samples_of(self._fold.train)).values(), self._plan.per_relation

        def epoch(chance: Random) -> list[object]:
            return [item(sample) for pool in pools for sample in some(pool, most, chance)]

        dev = list(map(item, self._some(samples_of(self._fold.dev), _MOST_DEV_SAMPLES)))
        self._listener.on_stage(f"{type(network).__name__} on the seen relations")
        train(network, epoch, schedule, self._plan.seed, file, self._listener.on_step, dev)

    def _tuned_file(self, variant: Variant) -> Path:
        plan, earlier = self._plan, (self._generator_file.name, self._extractor_file.name)
        inputs = plan.synthetic_schedule, plan.vae_schedule, plan.negatives, plan.csc_weight
        return stage_file(self._folder, f"{variant.sampler}-{variant.samples}.pt", *earlier, *inputs)

    def _answers(
        self,
        variant: Variant,
        extractor: Callable[[], Extractor],
        sentences: list[Sentence],
        relations: list[str],
        decoding: Decoding,
    ) -> Answers:
        texts = [" ".join(sentence.tokens) for sentence in sentences]

        def predictions() -> list[tuple[str, list[Candidate]]]:
            tuned = extractor()
            self._listener.on_stage(f"Decoding {len(texts):,} sentences: {decoding}, among {len(relations)} relations")
            return list(zip(texts, decode(tuned, texts, relations, decoding, self._plan.seed), strict=True))

        file = stage_file(self._tuned_file(variant).with_suffix(""), f"{decoding}.json", texts, relations)
        found = [list(map(Candidate._make, candidates)) for _, candidates in cached(file, predictions)]
        return list(zip(sentences, found, strict=True))

    def _some(self, items: Sequence[Item], most: int | None) -> list[Item]:
        return some(items, most, Random(self._plan.seed))
