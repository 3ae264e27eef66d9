"""Spans of tokens, predicted as a start and an end. TREND calls one a trigger, and D-REX an explanation."""

import torch
from torch import Tensor
from torch.nn import functional

from personagraph.training.people.losses import NEVER, pointer_loss

MOST_TOKENS = 10


def span_loss(logits: Tensor, right: Tensor) -> Tensor:
    """For each pair. `logits` has a start and an end for each token, and `right` marks every place of the trigger."""
    edges = functional.pad(right, (1, 1))
    return pointer_loss(logits[..., 0], right & ~edges[:, :-2]) + pointer_loss(logits[..., 1], right & ~edges[:, 2:])


def best_span(logits: Tensor) -> Tensor:
    return _marked(_span_logits(logits).argmax(-1), logits.shape[1])


def sampled_span(logits: Tensor) -> tuple[Tensor, Tensor]:
    """A span for each pair, drawn by its probability, and the log of that probability."""
    log_probabilities = _span_logits(logits).log_softmax(-1)
    drawn = torch.multinomial(log_probabilities.exp(), 1)
    return _marked(drawn[:, 0], logits.shape[1]), log_probabilities.gather(1, drawn)[:, 0]


def _span_logits(logits: Tensor) -> Tensor:
    """For each start, one for each length."""
    ends = functional.pad(logits[..., 1], (0, MOST_TOKENS - 1), value=NEVER).unfold(1, MOST_TOKENS, 1)
    return (logits[..., :1] + ends).flatten(1)


def _marked(spans: Tensor, tokens: int) -> Tensor:
    after_start = torch.arange(tokens, device=spans.device) - (spans // MOST_TOKENS)[:, None]
    return (after_start >= 0) & (after_start <= (spans % MOST_TOKENS)[:, None])
