"""Torch modules to ONNX files."""

import copy
import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)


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


def with_fused_attention(network: Network) -> Network:
    """A copy that can be exported, but no longer run. It takes no mask."""
    fused = copy.deepcopy(network)
    for module in list(fused.modules()):
        if hasattr(attention := getattr(module, "self", None), "query"):
            module.self = _FusedAttention(attention)
    return fused


@torch.no_grad()
def write_onnx(
    module: nn.Module, file: Path, inputs: Mapping[str, tuple[Tensor, dict[int, str]]], outputs: Sequence[str]
) -> None:
    """`inputs` has a sample of each, with the names of the axes that vary."""
    samples, axes = zip(*inputs.values(), strict=True)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            samples,
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=axes,
            external_data=False,
            verbose=False,
        )
    model = onnx.load(file)
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    onnx.save(model, file)


def quantise(file: Path) -> None:
    """Replace a float network with an int8 one."""
    model = onnx.load(file)
    del model.graph.value_info[:]  # the quantiser transposes some weights, and then trips over their old shapes
    logging.getLogger().setLevel(logging.ERROR)  # it warns, on the root logger, of steps that do not apply here
    quantize_dynamic(
        model,
        file,
        per_channel=True,
        reduce_range=True,  # without VNNI, sums of full-range products saturate
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
