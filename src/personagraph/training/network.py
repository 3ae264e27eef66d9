"""The fact model's network and its loss."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, PreTrainedTokenizerBase

from personagraph.extraction.tags import MAX_SUBJECT_WORDS, STATUSES, Flag, Glance, Output, Tags
from personagraph.extraction.windows import MARK_COUNT
from personagraph.relations import RELATIONS
from personagraph.training.matcher import Matcher, with_examples

_POINTER_SIZE = 64
_NEVER = -1e4
_GATE_WEIGHT = 0.5


class Rows(NamedTuple):
    """Windows, packed several to a row."""

    tokens: Tensor
    marks: Tensor
    positions: Tensor  # within each window
    windows: Tensor  # each token's window, from 1; 0 pads
    first_tokens: Tensor  # 0 pads

    @property
    def mask(self) -> Tensor:
        """Added to attention's logits, it keeps each token to its own window."""
        return (self.windows[:, :, None] != self.windows[:, None, :]) * _NEVER

    @property
    def at_slots(self) -> tuple[Tensor, Tensor]:
        return torch.arange(len(self.tokens), device=self.tokens.device)[:, None], self.first_tokens


class Batch(NamedTuple):
    rows: Rows
    descriptions: Tensor  # for each relation in play, the row and the slot of its description's marker
    targets: Tags[Tensor]
    matches: Tensor  # as `Lesson.matches` gives them


class FactNetwork(nn.Module):
    """Tags each word against relation vectors, points to each object's subject, and gives its status.

    A third of the way up, a gate guesses whether there is an object at all, so that extraction can stop there.
    """

    descriptions: Tensor

    def __init__(self, encoder: str, tokenizer: PreTrainedTokenizerBase, learns_from_examples: bool) -> None:
        super().__init__()
        self._learns_from_examples = learns_from_examples
        # On a CPU, dropout costs a quarter of a step and fused attention's backward pass half of one.
        self.encoder = AutoModel.from_pretrained(
            encoder,
            add_pooling_layer=False,
            attn_implementation="eager",
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        # Frozen, so that words absent from the corpus stay comparable with those in it.
        self.encoder.get_input_embeddings().requires_grad_(False)
        size = self.encoder.config.hidden_size
        self.marks_in = nn.Embedding(MARK_COUNT, size)
        self.marks_out = nn.Embedding(MARK_COUNT, size)
        self.register_buffer("descriptions", self._describe(tokenizer))
        self.description_to_vector = nn.Linear(size, size, bias=False)
        self.vector_offsets = nn.Parameter(torch.zeros(len(RELATIONS) + 1, size))
        self._head_sizes = [len(Flag), len(STATUSES), MAX_SUBJECT_WORDS, _POINTER_SIZE, _POINTER_SIZE]
        self.heads = nn.Sequential(nn.Linear(size, size), nn.GELU(), nn.Linear(size, sum(self._head_sizes)))
        self.matcher = Matcher(size)
        nn.init.normal_(self.marks_in.weight, std=0.005)
        nn.init.normal_(self.marks_out.weight, std=0.15)
        nn.init.eye_(self.description_to_vector.weight)
        self.gate = nn.Sequential(nn.Linear(size, size // 2), nn.GELU(), nn.Linear(size // 2, 1))
        self._lower_layers = self.encoder.config.num_hidden_layers // 3

    @torch.no_grad()
    def _describe(self, tokenizer: PreTrainedTokenizerBase) -> Tensor:
        """A unit vector for each relation's description, after a row of zeros for "no fact"."""
        texts = [f"{relation.phrase}: {relation.description}" for relation in RELATIONS.values()]
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        weights = inputs["attention_mask"][..., None]
        means = (self.encoder(**inputs).last_hidden_state * weights).sum(1) / weights.sum(1)
        return functional.pad(functional.normalize(means - means.mean(0)), (0, 0, 1, 0))

    def freeze(self, layers: int) -> None:
        """Keep the lowest `layers` and all that feeds them as they are, so that no gradient has to pass them."""
        for part in (self.marks_in, self.encoder.embeddings, *self.encoder.encoder.layer[:layers]):
            part.requires_grad_(False)

    def relation_vectors(self) -> Tensor:
        vectors: Tensor = self.description_to_vector(self.descriptions) + self.vector_offsets
        return vectors

    def glance(self, rows: Rows) -> Glance[Tensor]:
        """What the lower layers make of the tokens, with the gate's logit for each slot."""
        embeddings = self.encoder.embeddings
        words = embeddings.word_embeddings(rows.tokens)
        first_position = getattr(embeddings, "padding_idx", -1) + 1  # RoBERTa's positions follow its padding
        states = embeddings(
            inputs_embeds=words + self.marks_in(rows.marks).sum(-2),
            position_ids=rows.positions + first_position,
            token_type_ids=torch.zeros_like(rows.tokens),
        )
        states = _through(self.encoder.encoder.layer[: self._lower_layers], states, rows.mask)
        return Glance(words, states, self.gate(states[rows.at_slots])[..., 0].float())

    def read(self, rows: Rows, words: Tensor, states: Tensor, relation_vectors: Tensor) -> Output[Tensor]:
        """What the upper layers say of each slot, from a glance's words and states, with logits for tags."""
        mask, at_slots = rows.mask, rows.at_slots
        states = _through(self.encoder.encoder.layer[self._lower_layers :], states, mask)
        with torch.autocast(states.device.type, enabled=False):
            states = functional.layer_norm(states.float(), states.shape[-1:])
            slots = states[at_slots] + self.marks_out(rows.marks[at_slots]).sum(-2)
            flags, status, length, queries, keys = self.heads(slots).split(self._head_sizes, -1)
            pointers = queries @ keys.mT / _POINTER_SIZE**0.5
            pointers = pointers + mask[at_slots].mT[at_slots] + (rows.first_tokens == 0)[:, None, :] * _NEVER
            logits = Tags(slots @ relation_vectors.T, flags, status, pointers, length)
            return Output(logits, *self.matcher(slots, states, words, mask[at_slots]))

    def forward(self, batch: Batch) -> Tensor:
        words, states, gate = self.glance(batch.rows)
        logits, features, vectors = self.read(batch.rows, words, states, self.relation_vectors())
        with torch.autocast(batch.matches.device.type, enabled=False):
            matches = features @ vectors[batch.descriptions.unbind(-1)].T
            loss = _loss(logits, batch.targets) + _match_loss(matches, batch.matches)
            if self._learns_from_examples:
                by_slot = features, vectors, batch.rows.windows[batch.rows.at_slots], matches, batch.matches > 0
                taught, has_examples = with_examples(*(each.flatten(0, 1) for each in by_slot))
                loss = loss + _match_loss(taught, batch.matches.flatten(0, 1) * has_examples)
            return (loss + _GATE_WEIGHT * _gate_loss(gate, batch.targets.relation)) / batch.rows.tokens.numel()


def probabilities(logits: Tags[Tensor]) -> Tags[Tensor]:
    return Tags(*(each.softmax(-1) for each in logits))._replace(flags=logits.flags.sigmoid())


def _through(layers: nn.ModuleList, states: Tensor, mask: Tensor) -> Tensor:
    for layer in layers:
        states = layer(states, mask[:, None])
    return states


def _gate_loss(logits: Tensor, relations: Tensor) -> Tensor:
    in_object, is_labelled = relations[..., 1:].sum(-1), relations.sum(-1)
    return functional.binary_cross_entropy_with_logits(logits, in_object, is_labelled, reduction="sum")


def _match_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Each relation alone must be right, as a user may define only one; and an object's own must beat the rest."""
    alone = -(functional.logsigmoid(logits * targets) * targets.abs()).sum()
    shares = functional.normalize(targets.relu(), p=1, dim=-1)
    return alone + _cross_entropy(logits.masked_fill(targets == 0, _NEVER), shares)


def _loss(logits: Tags[Tensor], targets: Tags[Tensor]) -> Tensor:
    in_object = targets.status.any(-1)
    flags = functional.binary_cross_entropy_with_logits(
        logits.flags[in_object], targets.flags[in_object], reduction="sum"
    )
    return (
        _cross_entropy(logits.relation, targets.relation)
        + _cross_entropy(logits.status, targets.status)
        + _cross_entropy(logits.subject_length, targets.subject_length)
        + _pointer_loss(logits.subject[in_object], targets.subject[in_object])
        + flags
    )


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return -(logits.log_softmax(-1) * targets).sum()


def _pointer_loss(logits: Tensor, subject_numbers: Tensor) -> Tensor:
    """The mean, over an object's one or two subjects, of -log of the probability summed over each one's mentions."""
    mentions = torch.stack([subject_numbers == 1, subject_numbers == 2])
    present = mentions.any(-1)
    log_probabilities = logits.log_softmax(-1).masked_fill(~mentions, _NEVER).logsumexp(-1)
    return -((log_probabilities * present).sum(0) / present.sum(0)).sum()
