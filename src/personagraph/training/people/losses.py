"""The losses that the people model and the published methods share. A negative target teaches nothing."""

from torch import Tensor
from torch.nn import functional

from personagraph.people.labels import TASKS, outputs

NEVER = -1e4
TRIGGER_WEIGHT = 0.3  # as TREND was released


def binary_loss(logits: Tensor, targets: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, targets.clamp(min=0), reduction="none")
    return losses * (targets >= 0)


def label_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """For each pair. Each label alone must be right; and the true ones must beat the rest of their task, and zero.

    The second term is what lets rare labels be learned in a few epochs.
    """
    loss = binary_loss(logits, targets).sum(-1)
    for task in map(outputs, TASKS):
        true = targets[:, task].clamp(min=0)
        shares = functional.pad(true, (0, 1)) / true.sum(-1, keepdim=True).clamp(min=1)
        shares[:, -1] = 1 - shares.sum(-1)
        rivals = functional.pad(logits[:, task].masked_fill(targets[:, task] < 0, NEVER), (0, 1))
        loss = loss - (shares * rivals.log_softmax(-1)).sum(-1)
    return loss / 2


def pointer_loss(logits: Tensor, right: Tensor) -> Tensor:
    """For each pair, -log of the probability summed over the `right` tokens; 0 where there are none."""
    return -logits.log_softmax(-1).masked_fill(~right, NEVER).logsumexp(-1) * right.any(-1)
