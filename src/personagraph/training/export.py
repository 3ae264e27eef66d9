"""A trained network to the files of a model folder."""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from personagraph.extraction.manifest import NETWORK_FILE, RELATION_VECTORS_FILE
from personagraph.extraction.tags import OUTPUT_NAMES
from personagraph.training.network import FactNetwork, Rows, probabilities


class _FusedAttention(nn.Module):
    """A BERT layer's self-attention as ONNX Runtime's one operator for it."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        projections = attention.query, attention.key, attention.value
        self.weight = nn.Parameter(torch.cat([each.weight for each in projections]).T.contiguous())
        self.bias = nn.Parameter(torch.cat([each.bias for each in projections]))
        self.heads = attention.num_attention_heads

    def forward(self, states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        inputs = states, self.weight, self.bias
        attended = torch.onnx.ops.symbolic(
            "com.microsoft::Attention",
            inputs,
            {"num_heads": self.heads},
            dtype=states.dtype,
            shape=states.shape,
            version=1,
        )
        return attended, None


class _WindowTagger(nn.Module):
    """The network for one window, with probabilities in place of logits."""

    def __init__(self, network: FactNetwork) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)
        for layer in self.network.encoder.encoder.layer:
            layer.attention.self = _FusedAttention(layer.attention.self)

    def forward(self, tokens: Tensor, marks: Tensor, first_tokens: Tensor, relation_vectors: Tensor) -> list[Tensor]:
        row = tokens, marks, torch.arange(tokens.shape[0]), torch.ones_like(tokens), first_tokens
        logits, features, vectors = self.network.read(Rows(*(each[None] for each in row)), relation_vectors)
        return [each[0] for each in (*probabilities(logits), features, vectors)]


@torch.no_grad()
def export(network: FactNetwork, folder: Path) -> None:
    """Write the network, in float, and its relation vectors."""
    vectors = network.relation_vectors()
    np.save(folder / RELATION_VECTORS_FILE, vectors.numpy())
    sample = torch.arange(9), torch.zeros(9, 2, dtype=torch.int64), torch.arange(1, 6), vectors
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _WindowTagger(network).eval(),
            sample,
            folder / NETWORK_FILE,
            input_names=["tokens", "marks", "first_tokens", "relation_vectors"],
            output_names=OUTPUT_NAMES,
            dynamic_shapes=({0: "tokens"}, {0: "tokens"}, {0: "slots"}, {0: "relations"}),
            external_data=False,
            verbose=False,
        )


def quantise(folder: Path) -> None:
    """Replace the folder's float network with an int8 one."""
    model = onnx.load(folder / NETWORK_FILE)
    del model.graph.value_info[:]  # the quantiser transposes some weights, and then trips over their old shapes
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    logging.getLogger().setLevel(logging.ERROR)  # it warns, on the root logger, of steps that do not apply here
    quantize_dynamic(
        model,
        folder / NETWORK_FILE,
        per_channel=True,
        reduce_range=True,  # without VNNI, sums of full-range products saturate
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
