"""The head that scores words against relations that are known only by a description."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from personagraph.extraction.fitting import DESCRIPTION_WEIGHT

_KEY_SIZE = 32
_FIRST_SCALES = 13.5, 6.0  # of meaning and of wording
_FIRST_OBJECT_LOGIT = -6.0


class Matcher(nn.Module):
    """Gives each slot features and a vector. A relation's vector is that of its description's marker.

    The dot product of a slot's features and a relation's vector is the logit that the slot is in the relation's object.
    It sums three terms: how alike their meanings are, how alike their words are, and how much the slot looks like any
    object. The words are the encoder's frozen embeddings, so a rare word that training never saw still matches itself.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.queries = nn.Linear(size, 2 * _KEY_SIZE)
        self.keys = nn.Linear(size, 2 * _KEY_SIZE)
        self.own_state = nn.Linear(size, size, bias=False)
        self.centre = nn.BatchNorm1d(2 * size, affine=False)  # a pretrained encoder's states all point one way
        self.log_scales = nn.Parameter(torch.tensor(_FIRST_SCALES).log()[:, None])
        self.is_object = nn.Sequential(nn.Linear(size, size // 2), nn.GELU(), logit := nn.Linear(size // 2, 1))
        # At first attention is a plain mean, which is how sentence encoders are trained.
        nn.init.zeros_(self.queries.weight)
        nn.init.eye_(self.own_state.weight)
        nn.init.constant_(logit.bias, _FIRST_OBJECT_LOGIT)

    def forward(self, slots: Tensor, states: Tensor, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        queries, keys = self.queries(slots).chunk(2, -1), self.keys(states).chunk(2, -1)
        meaning, wording = (
            (query @ key.mT / _KEY_SIZE**0.5 + mask).softmax(-1) @ values
            for query, key, values in zip(queries, keys, (states, words), strict=True)
        )
        both = torch.cat([meaning + self.own_state(slots), wording], -1)
        both = self.centre(both.flatten(0, -2)).view_as(both)
        units = functional.normalize(both.unflatten(-1, (2, -1)), dim=-1)
        is_object = self.is_object(slots)
        features = torch.cat([units.flatten(-2), is_object], -1)
        return features, torch.cat([(units * self.log_scales.exp()).flatten(-2), torch.ones_like(is_object)], -1)


def with_examples(
    features: Tensor, vectors: Tensor, windows: Tensor, described: Tensor, in_object: Tensor
) -> tuple[Tensor, Tensor]:
    """The logits `described` once each relation is taught its objects in the other windows, and where it has any.

    Each argument has a row for each slot. A taught vector is a mean, as in `fitted`, so its logits are a mean too.
    """
    shown = in_object.any(-1)
    relations = in_object[shown].float()
    elsewhere = (windows[:, None] != windows[shown]).float()
    shares = relations / ((1 - elsewhere[shown]) @ relations).clamp(min=1)  # each window counts as one example
    examples = elsewhere @ shares
    logits = DESCRIPTION_WEIGHT * described + (features @ vectors[shown].T * elsewhere) @ shares
    return logits / (DESCRIPTION_WEIGHT + examples), examples > 0
