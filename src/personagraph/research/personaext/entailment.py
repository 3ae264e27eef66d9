"""The neural classifier of entailment: a pretrained encoder that reads both sentences together."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModelForSequenceClassification

from personagraph.errors import InputError
from personagraph.research.batching import Tokens, attention_mask, by_length, padded
from personagraph.research.fine_tuning import Learner, running
from personagraph.research.personaext.pairs import Pair
from personagraph.training.pretrained import pretrained_tokenizer

_ROWS = 128
_MOST_TOKENS = 512


class Encoded(NamedTuple):
    ids: Tokens
    segments: Tokens
    entails: bool

    @property
    def tokens(self) -> int:
        return len(self.ids)


class Batch(NamedTuple):
    ids: Tensor
    mask: Tensor
    segments: Tensor
    entail: Tensor


class EntailmentModel(Learner):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self._tokenizer = pretrained_tokenizer(encoder)
        self.model = AutoModelForSequenceClassification.from_pretrained(
            encoder, num_labels=2, ignore_mismatched_sizes=True, dtype=torch.float32
        )

    def encode(self, pair: Pair, entails: bool = False) -> Encoded:
        encoding = self._tokenizer(*pair, return_token_type_ids=True)
        ids = tuple(encoding["input_ids"])
        if len(ids) > _MOST_TOKENS:
            raise InputError(f"{max(pair, key=len)[:40]!r}... is too long: a pair may have {_MOST_TOKENS} tokens")
        return Encoded(ids, tuple(encoding["token_type_ids"]), entails)

    def collate(self, items: Sequence[Encoded]) -> Batch:
        ids, segments, entail = zip(*items, strict=True)
        return Batch(padded(ids), attention_mask(ids), padded(segments), torch.tensor(entail).long())

    def forward(self, batch: Batch) -> Tensor:
        return functional.cross_entropy(self._logits(batch), batch.entail)

    def entails(self, pairs: Sequence[Pair]) -> list[bool]:
        verdicts: dict[Encoded, int] = {}
        items = list(map(self.encode, pairs))
        with running(self) as copy:
            for batch in by_length(items, lambda item: item.tokens, _ROWS):
                verdicts.update(zip(batch, copy._logits(copy.batch(batch)).argmax(1).tolist(), strict=True))
        return [bool(verdicts[item]) for item in items]

    def _logits(self, batch: Batch) -> Tensor:
        logits: Tensor = self.model(batch.ids, attention_mask=batch.mask, token_type_ids=batch.segments).logits
        return logits.float()
