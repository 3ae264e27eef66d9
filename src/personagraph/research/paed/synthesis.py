"""Synthetic samples for unseen relations, written in rounds that are kept, so that a larger set extends a smaller."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from math import ceil
from pathlib import Path
from random import Random

from personagraph.research.fine_tuning import running
from personagraph.research.paed.generator import Generator
from personagraph.research.paed.samples import Sample
from personagraph.research.stages import cached, stage_file

_TRIES_IN_A_ROUND = 64
_MOST_TRIES_FOR_A_SAMPLE = 10


def synthesize(
    generator: Callable[[], Generator],
    relations: list[str],
    count: int,
    seed: int,
    folder: Path,
    report: Callable[[str], None],
) -> list[Sample]:
    """`count` samples of each relation, or fewer if the tries run out. `generator` is called only if it is needed."""
    found: list[Sample] = []
    with ExitStack() as stack:
        writer = cache(lambda: stack.enter_context(running(generator())))

        def write(relation: str, number: int) -> list[Sample]:
            return writer().write(relation, _TRIES_IN_A_ROUND, Random(f"{seed} {relation} {number}").getrandbits(32))

        for relation in relations:
            samples: list[Sample] = []
            for number in range(ceil(count * _MOST_TRIES_FOR_A_SAMPLE / _TRIES_IN_A_ROUND)):
                file = stage_file(folder, "round.json", relation, number, seed)
                samples += map(Sample._make, cached(file, partial(write, relation, number)))
                if len(samples) >= count:
                    break
            report(f"{relation}: {min(len(samples), count)} of {count} samples")
            found += samples[:count]
    return found
