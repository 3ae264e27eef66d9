"""The persona attribute extractor (section 4.3), and its loss: sequence to sequence, with CSC if it has negatives."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from personagraph.research.batching import Tokens, attention_mask, by_length, padded
from personagraph.research.paed.csc import divergence
from personagraph.research.paed.language_model import LanguageModel, Script, Scripts
from personagraph.research.paed.samples import Sample
from personagraph.research.paed.settings import Plan, Pretrained

# Head Entity : s , Tail Entity : o , Relation : r .
# Before each field stand words that are given. After it stand those by which the model ends it.
_TEMPLATE = ("Head Entity :", " , Tail"), (" Entity :", " , Relation"), (" :", " .")


class Example(NamedTuple):
    source: Tokens
    script: Script


class Group(NamedTuple):
    positive: Example
    negatives: list[Example]

    @property
    def tokens(self) -> int:
        return len(self.positive.source)


class Block(NamedTuple):
    sources: Tensor
    mask: Tensor
    scripts: Scripts
    ends: Tensor  # the position of each script's last token

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Block":
        sources, scripts = zip(*examples, strict=True)
        ends = torch.tensor([script.tokens - 1 for script in scripts])
        return cls(padded(sources), attention_mask(sources), Scripts.of(scripts), ends)

    def last(self, states: Tensor) -> Tensor:
        return states[torch.arange(len(states)), self.ends]


class Batch(NamedTuple):
    positives: Block
    negatives: list[Block]  # sorted by length, in blocks with as many rows as the positives
    owners: Tensor  # for each negative, the row of its positive


class Extractor(LanguageModel):
    def __init__(self, pretrained: Pretrained, csc_weight: float = Plan.csc_weight) -> None:
        dropouts = dict.fromkeys(("dropout", "attention_dropout", "activation_dropout"), pretrained.dropout)
        super().__init__(pretrained, "bart", **dropouts)
        config = self.model.config
        self.csc_head = nn.Linear(config.d_model, 2)
        self._csc_weight = csc_weight
        self.openings = [self.encode(opening) for opening, _ in _TEMPLATE]
        self.openings[0] = (config.decoder_start_token_id, config.bos_token_id, *self.openings[0])
        self.closings = [self.encode(closing) for _, closing in _TEMPLATE]

    def source(self, text: str) -> Tokens:
        return self.model.config.bos_token_id, *self.encode(f"Context : {text}"), self.model.config.eos_token_id

    def field(self, number: int, text: str) -> Tokens:
        """What the model writes for the head, the tail or the relation."""
        return self.encode(f" {text}") + self.closings[number]

    def group(self, sample: Sample, negatives: Iterable[Sample] = ()) -> Group:
        return Group(self._example(sample), list(map(self._example, negatives)))

    def collate(self, items: Sequence[Group]) -> Batch:
        owned = [(row, negative) for row, group in enumerate(items) for negative in group.negatives]
        blocks = by_length(owned, lambda each: len(each[1].source), len(items))
        return Batch(
            Block.of([group.positive for group in items]),
            [Block.of([negative for _, negative in block]) for block in blocks],
            torch.tensor([row for block in blocks for row, _ in block]),
        )

    def forward(self, batch: Batch) -> Tensor:
        states = self._states(batch.positives)
        loss = self.next_token_loss(states, batch.positives.scripts)
        if not batch.negatives:
            return loss
        positives, negatives = batch.positives.last(states), self.representations(batch.negatives)
        return loss - self._csc_weight * self.divergence(positives[batch.owners], negatives)

    def representations(self, blocks: Iterable[Block]) -> Tensor:
        """The paper's h: the decoder's state at the last token of each example."""
        return torch.cat([block.last(self._states(block)) for block in blocks])

    def divergence(self, positives: Tensor, negatives: Tensor) -> Tensor:
        return divergence(self.csc_head(positives), self.csc_head(negatives))

    def _example(self, sample: Sample) -> Example:
        fields = (self.field(number, text) for number, text in enumerate((sample.head, sample.tail, sample.relation)))
        return Example(self.source(sample.text), Script.of(zip(self.openings, fields, strict=True)))

    def _states(self, block: Block) -> Tensor:
        output = self.model(block.sources, block.mask, decoder_input_ids=block.scripts.ids, use_cache=False)
        states: Tensor = output.last_hidden_state
        return states
