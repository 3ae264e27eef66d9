"""The contrastive structured constraint (section 4.5)."""

from torch import Tensor

# Equation 7 has no lower bound. With this share of each distribution spread evenly, a divergence is at most 5.3.
_SMOOTHING = 0.1


def divergence(positives: Tensor, negatives: Tensor) -> Tensor:
    """The mean of KL(l+ || l-) + KL(l- || l+) over pairs of rows of logits. The loss of equation 7 is its negative."""
    positive, negative = _distribution(positives), _distribution(negatives)
    return ((positive - negative) * (positive.log() - negative.log())).sum(-1).mean()


def _distribution(logits: Tensor) -> Tensor:
    return (1 - _SMOOTHING) * logits.float().softmax(-1) + _SMOOTHING / logits.shape[-1]
