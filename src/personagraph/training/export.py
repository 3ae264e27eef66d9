"""A trained network to the files of a model folder."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from personagraph.extraction.manifest import NETWORK_FILE, RELATION_VECTORS_FILE
from personagraph.extraction.tags import OUTPUT_NAMES
from personagraph.training.network import FactNetwork, Rows, probabilities
from personagraph.training.onnx_files import with_fused_attention, write_onnx


class _WindowTagger(nn.Module):
    """The network for one window, with probabilities in place of logits."""

    def __init__(self, network: FactNetwork) -> None:
        super().__init__()
        self.network = with_fused_attention(network)

    def forward(self, tokens: Tensor, marks: Tensor, first_tokens: Tensor, relation_vectors: Tensor) -> list[Tensor]:
        row = tokens, marks, torch.arange(tokens.shape[0]), torch.ones_like(tokens), first_tokens
        logits, features, vectors = self.network.read(Rows(*(each[None] for each in row)), relation_vectors)
        return [each[0] for each in (*probabilities(logits), features, vectors)]


@torch.no_grad()
def export(network: FactNetwork, folder: Path) -> None:
    """Write the network, in float, and its relation vectors."""
    vectors = network.relation_vectors()
    np.save(folder / RELATION_VECTORS_FILE, vectors.numpy())
    inputs = {
        "tokens": (torch.arange(9), {0: "tokens"}),
        "marks": (torch.zeros(9, 2, dtype=torch.int64), {0: "tokens"}),
        "first_tokens": (torch.arange(1, 6), {0: "slots"}),
        "relation_vectors": (vectors, {0: "relations"}),
    }
    write_onnx(_WindowTagger(network), folder / NETWORK_FILE, inputs, OUTPUT_NAMES)
