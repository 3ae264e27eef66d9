"""The Meta-VAE (section 4.4.1): one variational autoencoder for the utterances of all relations."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence

from personagraph.research.batching import Tokens, attention_mask, chunks, padded
from personagraph.research.fine_tuning import Learner
from personagraph.research.paed.samples import Sample, by_relation

_HIDDEN, _LATENT, _LAYERS, _DROPOUT = 100, 128, 2, 0.1
_ENCODER_STATES = 2 * _LAYERS  # one for each direction
_KL_WEIGHT, _BAG_OF_WORDS_WEIGHT = 0.0025, 0.5
_BOUNDARY = 0  # the word before and after an utterance
_ROWS = 256


class Gaussian(NamedTuple):
    """Its covariance is diagonal. The last axis is the latent one."""

    mean: Tensor
    log_variance: Tensor


def kl_divergence(p: Gaussian, q: Gaussian) -> Tensor:
    """KL(p || q), by equation 6."""
    log_ratio = q.log_variance - p.log_variance
    return (log_ratio - 1 + (-log_ratio).exp() + (q.mean - p.mean) ** 2 / q.log_variance.exp()).sum(-1) / 2


class Utterance(NamedTuple):
    words: Tokens  # with a boundary at the end
    relation: int

    @property
    def tokens(self) -> int:
        return len(self.words)


class Utterances(NamedTuple):
    words: Tensor
    mask: Tensor
    relations: Tensor


class MetaVae(Learner):
    def __init__(self, samples: Sequence[Sample]) -> None:
        """It knows the words and the relations of `samples`."""
        super().__init__()
        words = sorted({word for sample in samples for word in sample.text.split()})
        self._words = {word: number for number, word in enumerate(words, _BOUNDARY + 1)}
        self._relations = list(by_relation(samples))
        self.word_embedding = nn.Embedding(len(words) + 1, _HIDDEN)
        self.relation_embedding = nn.Embedding(len(self._relations), _HIDDEN)
        self.encoder = nn.GRU(_HIDDEN, _HIDDEN, _LAYERS, batch_first=True, dropout=_DROPOUT, bidirectional=True)
        self.to_posterior = nn.Linear(_ENCODER_STATES * _HIDDEN, 2 * _LATENT)
        self.from_latent = nn.Linear(_LATENT, _LAYERS * _HIDDEN)
        self.decoder = nn.GRU(_HIDDEN, _HIDDEN, _LAYERS, batch_first=True, dropout=_DROPOUT)
        self.next_word = nn.Linear(_HIDDEN, len(words) + 1)
        self.bag_of_words = nn.Linear(_LATENT, len(words) + 1)

    def utterance(self, sample: Sample) -> Utterance:
        words = (self._words[word] for word in sample.text.split())
        return Utterance((*words, _BOUNDARY), self._relations.index(sample.relation))

    def collate(self, items: Sequence[Utterance]) -> Utterances:
        words, relations = zip(*items, strict=True)
        return Utterances(padded(words, _BOUNDARY), attention_mask(words).bool(), torch.tensor(relations))

    def forward(self, batch: Utterances) -> Tensor:
        """Equation 4, negated, with a bag-of-words loss that keeps the decoder from ignoring z."""
        with torch.autocast(self.device.type, enabled=False):  # so small a network gains nothing from bf16
            posterior = self._posterior(batch)
            z = posterior.mean + torch.randn_like(posterior.mean) * (posterior.log_variance / 2).exp()
            first = self.from_latent(z).unflatten(1, (_LAYERS, _HIDDEN)).transpose(0, 1).contiguous()
            before = functional.pad(batch.words[:, :-1], (1, 0), value=_BOUNDARY)
            states, _ = self.decoder(self.word_embedding(before), first)
            logits = self.next_word(states[batch.mask])
            reconstruction = functional.cross_entropy(logits, batch.words[batch.mask], reduction="sum")
            bag_of_words = -self.bag_of_words(z).log_softmax(-1).gather(1, batch.words)[batch.mask].sum()
            kl = kl_divergence(posterior, Gaussian(torch.zeros_like(z), torch.zeros_like(z))).sum()
            loss: Tensor = (reconstruction + _KL_WEIGHT * kl + _BAG_OF_WORDS_WEIGHT * bag_of_words) / len(z)
            return loss

    @torch.no_grad()
    def posteriors(self, samples: Sequence[Sample]) -> dict[Sample, Gaussian]:
        self.eval()
        found: dict[Sample, Gaussian] = {}
        for some in chunks(samples, _ROWS):
            posterior = self._posterior(self.batch(list(map(self.utterance, some))))
            found.update(zip(some, map(Gaussian, *posterior), strict=True))
        return found

    def _posterior(self, batch: Utterances) -> Gaussian:
        """The relation's embedding is the encoder's first state (equations 2 and 3)."""
        lengths = batch.mask.sum(1).cpu()
        words = pack_padded_sequence(self.word_embedding(batch.words), lengths, batch_first=True, enforce_sorted=False)
        _, last = self.encoder(words, self.relation_embedding(batch.relations).repeat(_ENCODER_STATES, 1, 1))
        return Gaussian(*self.to_posterior(last.transpose(0, 1).flatten(1)).chunk(2, dim=1))
