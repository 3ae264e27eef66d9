"""A trained network to the files of a model folder."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from personagraph.extraction.manifest import LOWER_FILE, RELATION_VECTORS_FILE, UPPER_FILE
from personagraph.extraction.tags import OUTPUT_NAMES, Glance
from personagraph.training.network import FactNetwork, Rows, probabilities
from personagraph.training.onnx_files import with_fused_attention, write_onnx


class _Part(nn.Module):
    """Some of the network, for one window, with probabilities in place of logits."""

    def __init__(self, network: FactNetwork) -> None:
        super().__init__()
        self.network = with_fused_attention(network)


class _Lower(_Part):
    def forward(self, tokens: Tensor, marks: Tensor, first_tokens: Tensor) -> list[Tensor]:
        words, states, gate = self.network.glance(_row(tokens, marks, first_tokens))
        return [words[0], states[0], gate[0].sigmoid()]


class _Upper(_Part):
    def forward(
        self, marks: Tensor, first_tokens: Tensor, words: Tensor, states: Tensor, relation_vectors: Tensor
    ) -> list[Tensor]:
        row = _row(torch.zeros_like(marks[:, 0]), marks, first_tokens)
        logits, features, vectors = self.network.read(row, words[None], states[None], relation_vectors)
        return [each[0] for each in (*probabilities(logits), features, vectors)]


@torch.no_grad()
def export(network: FactNetwork, folder: Path) -> None:
    """Write the network's two parts, in float, and its relation vectors."""
    vectors = network.relation_vectors()
    np.save(folder / RELATION_VECTORS_FILE, vectors.numpy())
    tokens = torch.arange(9), {0: "tokens"}
    layout = {
        "marks": (torch.zeros(9, 2, dtype=torch.int64), {0: "tokens"}),
        "first_tokens": (torch.arange(1, 6), {0: "slots"}),
    }
    glanced = {name: (torch.zeros(9, vectors.shape[1]), {0: "tokens"}) for name in ("words", "states")}
    relations = {"relation_vectors": (vectors, {0: "relations"})}
    write_onnx(_Lower(network), folder / LOWER_FILE, {"tokens": tokens} | layout, Glance._fields)
    write_onnx(_Upper(network), folder / UPPER_FILE, layout | glanced | relations, OUTPUT_NAMES)


def _row(tokens: Tensor, marks: Tensor, first_tokens: Tensor) -> Rows:
    row = tokens, marks, torch.arange(tokens.shape[0]), torch.ones_like(tokens), first_tokens
    return Rows(*(each[None] for each in row))
