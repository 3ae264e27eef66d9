"""A pretrained encoder that reads sequences of any lengths at once, with no padding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AutoModel

from personagraph.training.loop import low_precision
from personagraph.training.settings import Settings

_ROW_STEP = 32  # a CPU compiles its bf16 kernels anew for each shape, which costs as much as running them


def _attend_within(
    _module: nn.Module, *projections: Tensor | None, scaling: float, lengths: list[int], **_: Any
) -> tuple[Tensor, None]:
    """Each sequence of the one row attends to itself. On a CPU this beats a mask, and the fused kernel."""
    parts = (each.split_with_sizes(lengths, 2) for each in projections[:3] if each is not None)
    attended = [((query * scaling) @ key.mT).softmax(-1) @ value for query, key, value in zip(*parts, strict=True)]
    return torch.cat(attended, 2).transpose(1, 2), None


AttentionInterface.register("within", _attend_within)


class Encoder(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.pretrained = AutoModel.from_pretrained(
            settings.encoder,
            add_pooling_layer=False,
            attn_implementation="within",
            hidden_dropout_prob=0.0,  # it would cost a quarter of a step
        )
        self.size: int = self.pretrained.config.hidden_size
        self.pretrained.embeddings.requires_grad_(False)
        self.pretrained.encoder.layer[: settings.frozen_layers].requires_grad_(False)

    def forward(self, sequences: Sequence[Tensor]) -> list[Tensor]:
        """The states of each sequence's tokens."""
        filler = sequences[0].new_zeros(_ROW_STEP - sum(map(len, sequences)) % _ROW_STEP)
        tokens, lengths = torch.cat([*sequences, filler])[None], [*map(len, sequences), len(filler)]
        positions = torch.cat([torch.arange(length, device=tokens.device) for length in lengths])[None]
        with low_precision(tokens.device):
            states = self.states(tokens, positions, lengths=lengths)
        return list(states[0].split_with_sizes(lengths))[:-1]

    def states(self, tokens: Tensor, positions: Tensor, **attention: Any) -> Tensor:
        embeddings = self.pretrained.embeddings
        first = getattr(embeddings, "padding_idx", -1) + 1  # RoBERTa's positions follow its padding
        states = embeddings(input_ids=tokens, position_ids=positions + first, token_type_ids=torch.zeros_like(tokens))
        return nn.functional.layer_norm(self.pretrained.encoder(states, **attention)[0].float(), (self.size,))
