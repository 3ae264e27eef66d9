"""Greedy decoding, top-k sampling and triplet search, for many sentences at a time and with the decoder's cache."""

from collections.abc import Iterator, Sequence
from math import log
from random import Random
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from personagraph.research.batching import Tokens, attention_mask, by_length, filled, padded
from personagraph.research.fine_tuning import running
from personagraph.research.paed.extractor import Extractor
from personagraph.research.paed.language_model import ROW_STEP
from personagraph.research.paed.settings import TOP_K, Decoding

SEARCH_THRESHOLD = -0.9906

_SEARCH_BRANCHES = 4
_ROWS = 256
_MOST_ENTITY_TOKENS = 32
_RELATION = 2  # the last field


class Candidate(NamedTuple):
    head: str
    tail: str
    relation: str
    score: float  # the mean log-probability of the head's first token, the tail's first token and the whole label


class _Draft(NamedTuple):
    sentence: int
    unread: Tokens  # written, and yet to pass through the decoder
    entities: tuple[Tokens, ...] = ()  # those that are finished
    field: Tokens = ()  # the one being written
    scores: tuple[float, ...] = ()  # of the fields so far


def decode(
    extractor: Extractor, texts: Sequence[str], relations: Sequence[str], decoding: Decoding, seed: int = 0
) -> list[list[Candidate]]:
    """Each text's candidates, best first: one, or up to 16 from triplet search. The relation is one of `relations`."""
    found: list[list[Candidate]] = [[] for _ in texts]
    with running(extractor) as copy:
        decoder = _Decoder(copy, relations, decoding, Random(seed))
        sources = enumerate(map(copy.source, texts))
        for batch in by_length(sources, lambda each: len(each[1]), _ROWS // decoder.branches**2):
            for row, candidate in decoder.candidates([source for _, source in batch]):
                found[batch[row][0]].append(candidate)
    return found


class _Decoder:
    def __init__(self, extractor: Extractor, relations: Sequence[str], decoding: Decoding, chance: Random) -> None:
        self._extractor = extractor
        self._matrix = extractor.output_matrix()
        self.branches = _SEARCH_BRANCHES if decoding is Decoding.SEARCH else 1
        self._chance = chance if decoding is Decoding.TOP_K else None
        self._labels: dict[Tokens, dict[str, Tokens]] = {}  # by each of their beginnings
        for relation in relations:
            label = extractor.field(_RELATION, relation)
            for length in range(len(label) + 1):
                self._labels.setdefault(label[:length], {})[relation] = label

    def candidates(self, sources: list[Tokens]) -> Iterator[tuple[int, Candidate]]:
        """Best first, with the best relation for each head and tail."""
        best: dict[tuple[int, str, str], Candidate] = {}
        for draft in sorted(self._finished_drafts(sources), key=lambda each: -sum(each.scores)):
            head, tail = map(self._extractor.decode, draft.entities)
            [relation] = self._labels[draft.field]
            best.setdefault((draft.sentence, head, tail), Candidate(head, tail, relation, fmean(draft.scores)))
        return ((sentence, candidate) for (sentence, _, _), candidate in best.items())

    def _finished_drafts(self, sources: list[Tokens]) -> Iterator[_Draft]:
        model, device = self._extractor.model, self._extractor.device
        mask = attention_mask(sources).to(device)
        encoded = model.encoder(padded(sources).to(device), mask).last_hidden_state
        drafts, cache = [_Draft(row, self._extractor.openings[0]) for row in range(len(sources))], None
        while drafts:
            read, rows = min(len(draft.unread) for draft in drafts), filled(drafts, ROW_STEP)
            sentences = [draft.sentence for draft in rows]
            output = model.decoder(
                torch.tensor([draft.unread[:read] for draft in rows], device=device),
                encoder_hidden_states=encoded[sentences],
                encoder_attention_mask=mask[sentences],
                cache=cache,
                use_cache=True,
            )
            advanced = [draft._replace(unread=draft.unread[read:]) for draft in drafts]
            parents, drafts, cache = [], [], output.cache
            for row, draft in self._successors(advanced, output.last_hidden_state[:, -1]):
                if len(draft.entities) == _RELATION and len(self._labels[draft.field]) == 1:
                    yield draft
                else:
                    parents.append(row)
                    drafts.append(draft)
            if drafts and parents != list(range(len(advanced))):
                cache.reorder_cache(torch.tensor(filled(parents, ROW_STEP), device=device))

    def _successors(self, drafts: list[_Draft], states: Tensor) -> Iterator[tuple[int, _Draft]]:
        choosing = [row for row, draft in enumerate(drafts) if not draft.unread]
        logits = iter(functional.linear(states[filled(choosing, ROW_STEP)], self._matrix).float().cpu())
        for row, draft in enumerate(drafts):
            write = self._write_label if len(draft.entities) == _RELATION else self._write_entity
            for successor in [draft] if draft.unread else write(draft, next(logits)):
                yield row, successor

    def _write_entity(self, draft: _Draft, logits: Tensor) -> Iterator[_Draft]:
        count = TOP_K if self._chance else 1 if draft.field else self.branches
        best = logits.log_softmax(0).topk(min(count, len(logits)))
        closing = self._extractor.closings[len(draft.entities)]
        for token, score in self._chosen(best.indices.tolist(), best.values):
            field, scores = (*draft.field, token), draft.scores if draft.field else (*draft.scores, score)
            if field[-len(closing) :] == closing:
                yield self._next_field(draft, field[: -len(closing)], (token,), scores)
            elif len(field) == _MOST_ENTITY_TOKENS:
                yield self._next_field(draft, field, (token, *closing), scores)
            else:
                yield draft._replace(unread=(token,), field=field, scores=scores)

    def _next_field(self, draft: _Draft, entity: Tokens, unread: Tokens, scores: tuple[float, ...]) -> _Draft:
        entities = (*draft.entities, entity)
        if len(entities) == _RELATION:
            scores += (0.0,)
        return _Draft(draft.sentence, unread + self._extractor.openings[len(entities)], entities, (), scores)

    def _write_label(self, draft: _Draft, logits: Tensor) -> Iterator[_Draft]:
        """The labels' probabilities sum to 1, so the best of n has 1/n or more: no rarer beginning need be followed."""
        allowed = sorted({label[len(draft.field)] for label in self._labels[draft.field].values()})
        least = -log(len(self._labels[()]) + 1)
        for token, score in self._chosen(allowed, logits[allowed].log_softmax(0)):
            if (total := draft.scores[-1] + score) > least or self._chance:
                yield draft._replace(unread=(token,), field=(*draft.field, token), scores=(*draft.scores[:-1], total))

    def _chosen(self, tokens: list[int], scores: Tensor) -> list[tuple[int, float]]:
        options = list(zip(tokens, scores.tolist(), strict=True))
        return self._chance.choices(options, scores.exp().tolist()) if self._chance else options
