"""Negative samplers (sections 4.4.2 and 5.2). Each is made anew for an epoch, and gives any sample its negatives."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random

import torch

from personagraph.errors import InputError
from personagraph.research.batching import some
from personagraph.research.fine_tuning import train
from personagraph.research.paed.meta_vae import Gaussian, MetaVae, kl_divergence
from personagraph.research.paed.samples import Sample, by_relation
from personagraph.research.paed.settings import Plan, Sampler
from personagraph.research.stages import stage_file
from personagraph.training.loop import OnStep

Negatives = Callable[[Sample], list[Sample]]


class Pool:
    """The samples from which negatives are made, with the Meta-VAE's posterior for each."""

    def __init__(self, samples: Sequence[Sample], posteriors: Mapping[Sample, Gaussian]) -> None:
        self.posteriors = posteriors
        self.by_relation = by_relation(samples)
        if len(self.by_relation) < 2:
            raise InputError("negatives need samples of at least two relations")

    def one_of_each(self, relations: Sequence[str], chance: Random) -> list[Sample]:
        return [chance.choice(self.by_relation[relation]) for relation in relations]

    def others(self, sample: Sample, count: int, chance: Random) -> list[Sample]:
        relations = [name for name in self.by_relation if name != sample.relation]
        return self.one_of_each(some(relations, count, chance), chance)


def trained_pool(samples: Sequence[Sample], plan: Plan, folder: Path, on_step: OnStep) -> Pool:
    torch.manual_seed(plan.seed)
    vae = MetaVae(samples)
    utterances = list(map(vae.utterance, samples))
    file = stage_file(folder, "meta-vae.pt", samples, plan.vae_schedule, plan.seed)
    train(vae, lambda _: utterances, plan.vae_schedule, plan.seed, file, on_step)
    return Pool(samples, vae.posteriors(samples))


def nearest_relations(pool: Pool, count: int, chance: Random) -> dict[str, list[str]]:
    """One random utterance stands for each relation, and the KL divergence of their posteriors is the distance."""
    names = list(pool.by_relation)
    drawn = [pool.posteriors[sample] for sample in pool.one_of_each(names, chance)]
    mean, log_variance = (torch.stack(parts) for parts in zip(*drawn, strict=True))
    distances = kl_divergence(Gaussian(mean[:, None], log_variance[:, None]), Gaussian(mean, log_variance))
    nearest = distances.fill_diagonal_(torch.inf).topk(min(count, len(names) - 1), largest=False).indices.tolist()
    return {name: [names[column] for column in row] for name, row in zip(names, nearest, strict=True)}


def meta_vae(pool: Pool, count: int, chance: Random) -> Negatives:
    """The same triplet, with an utterance of each of the nearest relations (algorithm 1)."""
    nearest = nearest_relations(pool, count, chance)
    return lambda sample: [
        sample._replace(text=each.text) for each in pool.one_of_each(nearest[sample.relation], chance)
    ]


def random(pool: Pool, count: int, chance: Random) -> Negatives:
    """The same triplet, with utterances of any other relations."""
    return lambda sample: [sample._replace(text=other.text) for other in pool.others(sample, count, chance)]


def rsan(pool: Pool, count: int, chance: Random) -> Negatives:
    """The same utterance and entities, with other relations."""
    return lambda sample: [sample._replace(relation=other.relation) for other in pool.others(sample, count, chance)]


def gentaxo(pool: Pool, count: int, chance: Random) -> Negatives:
    """The same utterance and relation, with one entity from another sample."""
    return lambda sample: [_with_an_entity_of(other, sample, chance) for other in pool.others(sample, count, chance)]


def spert(pool: Pool, count: int, chance: Random) -> Negatives:
    """Two utterances joined, with an entity from each and a random relation."""

    def joined(sample: Sample, other: Sample) -> Sample:
        text, relation = f"{sample.text} {other.text}", chance.choice(list(pool.by_relation))
        return _with_an_entity_of(other, sample, chance)._replace(text=text, relation=relation)

    return lambda sample: [joined(sample, other) for other in pool.others(sample, count, chance)]


def none(pool: Pool, count: int, chance: Random) -> Negatives:
    return lambda sample: []


def _with_an_entity_of(other: Sample, sample: Sample, chance: Random) -> Sample:
    """Most heads are "i", and a swap that changes nothing would give the positive."""
    swapped = [sample._replace(head=other.head), sample._replace(tail=other.tail)]
    return chance.choice([each for each in swapped if each != sample] or swapped)


SAMPLERS = {
    Sampler.META_VAE: meta_vae,
    Sampler.NONE: none,
    Sampler.SPERT: spert,
    Sampler.RSAN: rsan,
    Sampler.GENTAXO: gentaxo,
    Sampler.RANDOM: random,
}
