"""Whether PAED's synthetic samples, its sampler and CSC help the bundled model with relations that it never saw.

python benchmarks/synthetic.py GENERATOR [dev|test]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import figures
import numpy as np
import torch
from own import HELD_OUT, scores

from personagraph import teach
from personagraph.cli.console import report
from personagraph.corpus.files import read_corpus
from personagraph.corpus.labelled import examples, for_own
from personagraph.extraction.fitting import fitted
from personagraph.extraction.manifest import TAUGHT_VECTORS_FILE
from personagraph.extraction.model import FactModel
from personagraph.research.paed.csc import divergence
from personagraph.research.paed.own_relations import with_examples, written_samples
from personagraph.research.paed.settings import Plan, Sampler

CSC_STEPS = 50


def two_way_logits(features, vector):
    """For each group of words: that its best one is a value, against 0."""
    return torch.nn.functional.pad(torch.stack([(each @ vector).max() for each in features])[:, None], (0, 1))


def with_csc(model, relation):
    """The taught vector, moved by CSC between each value's best word and each counter-example's, and held near."""
    read = [part for example in relation.examples for part in model.read_example(example)]
    taught = torch.tensor(fitted(model.described(relation), read))
    positives = [torch.tensor(each.output.features[slots]) for each in read for slots in each.values]
    negatives = [torch.tensor(each.output.features) for each in read if not each.values]
    if not (positives and negatives):
        return taught.numpy()
    vector = taught.clone().requires_grad_()
    optimizer = torch.optim.Adam([vector], 0.01)
    for _ in range(CSC_STEPS):
        apart = divergence(two_way_logits(positives, vector)[:, None], two_way_logits(negatives, vector))
        loss = (vector - taught).square().sum() - Plan.csc_weight * apart
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return vector.detach().numpy()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", type=Path)
    parser.add_argument("part", nargs="?", choices=["dev", "test"], default="dev")
    options = parser.parse_args()
    turns = for_own(examples(read_corpus([HELD_OUT / f"{options.part}.txt"])))
    relations, model = turns[0].own, FactModel()
    samples = written_samples(relations, options.generator, report)
    result = {"relations": len(relations), "samples": len(samples), "described": scores(model, turns)}
    with TemporaryDirectory() as scratch:
        for sampler in Sampler.NONE, Sampler.RANDOM, Sampler.META_VAE:
            folder, taught = Path(scratch, sampler), with_examples(relations, samples, sampler)
            teach(taught, folder)
            result[sampler] = scores(FactModel(folder), turns)
        np.save(folder / TAUGHT_VECTORS_FILE, [with_csc(model, each) for each in taught])
        result["meta-vae with csc"] = scores(FactModel(folder), turns)
    figures.save(f"synthetic-{options.part}", result)


if __name__ == "__main__":
    main()
