"""A network's output for many windows at once, without exporting it."""

from collections.abc import Iterator, Sequence

import torch

from personagraph.extraction.decoding import Probabilities
from personagraph.extraction.tags import Output, Tags
from personagraph.extraction.windows import Window
from personagraph.training.batches import pack, places
from personagraph.training.loop import low_precision
from personagraph.training.network import FactNetwork, probabilities

_WINDOWS_AT_ONCE = 48


@torch.no_grad()
def read_windows(network: FactNetwork, windows: Sequence[Window]) -> Iterator[Output[Probabilities]]:
    relation_vectors = network.relation_vectors()
    for first in range(0, len(windows), _WINDOWS_AT_ONCE):
        batch = windows[first : first + _WINDOWS_AT_ONCE]
        rows, _ = pack(batch)
        with low_precision(rows.tokens.device):
            words, states, _ = network.glance(rows)
            logits, features, vectors = network.read(rows, words, states, relation_vectors)
        packed_tags = probabilities(logits)
        for window, (row, start) in zip(batch, places(rows), strict=True):
            slots = slice(start, start + len(window.slots))
            tags = Tags(*(each[row, slots].numpy() for each in packed_tags))
            yield Output(
                tags._replace(subject=tags.subject[:, slots]), features[row, slots].numpy(), vectors[row, slots].numpy()
            )
