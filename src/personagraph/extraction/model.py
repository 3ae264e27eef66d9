"""A fact model, loaded from its folder."""

import os
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from tokenizers import Tokenizer

from personagraph.conversation import Turn
from personagraph.extraction.context import Exchange, NumberedTurn
from personagraph.extraction.decoding import Candidate, Probabilities, decode, decode_described, without_strays
from personagraph.extraction.fitting import ReadExample, Vector, fitted, value_slots
from personagraph.extraction.manifest import (
    LOWER_FILE,
    RELATION_VECTORS_FILE,
    TAUGHT_VECTORS_FILE,
    TOKENIZER_FILE,
    UPPER_FILE,
    Manifest,
)
from personagraph.extraction.runtime import Network, loading
from personagraph.extraction.statements import statement
from personagraph.extraction.tags import Glance, Output, Tags
from personagraph.extraction.windows import Window, WindowMaker
from personagraph.facts import Statement
from personagraph.relations import MAX_OWN_RELATIONS, RELATIONS, Relation, marked_values

BUNDLED_MODEL = Path(__file__).parents[1] / "model"

_LEAST_OWN_SCORE = 0.1  # below it, users' relations guess at any value, and would mask it when excluded


class _OwnRelations:
    """Their vectors are made at the first turn, so that a program that only shows stored facts never waits for them."""

    def __init__(
        self, relations: Iterable[Relation], vector: Callable[[Relation], Vector], apart: Container[str] = ()
    ) -> None:
        self.by_name = {relation.name: relation for relation in relations}
        sides = ([name for name in self.by_name if (name in apart) == side] for side in (False, True))
        self._sides = [names for names in sides if names]
        self._vector = vector

    @cached_property
    def rivals(self) -> list[tuple[list[str], Vector]]:
        """Relations that compete for the same words, with their vectors."""
        return [(names, np.array([self._vector(self.by_name[name]) for name in names])) for names in self._sides]


class FactModel:
    """Safe to share between threads.

    Each window is read alone. Dynamic int8 shares its scales across a batch, so batching would make a turn's facts
    depend on its neighbours.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or BUNDLED_MODEL)
        self.manifest = Manifest.load(self.folder)
        self.taught = self.manifest.taught
        with loading(self.folder):
            self._windows = WindowMaker(Tokenizer.from_file(str(self.folder / TOKENIZER_FILE)))
            self._relation_vectors = np.load(self.folder / RELATION_VECTORS_FILE)
            vectors = np.load(self.folder / TAUGHT_VECTORS_FILE) if self.taught else ()
            self.taught_vectors: dict[Relation, Vector] = dict(zip(self.taught, vectors, strict=True))
        self._lower, self._upper = Network(self.folder / LOWER_FILE), Network(self.folder / UPPER_FILE)
        self._cached_vector = lru_cache(2 * MAX_OWN_RELATIONS)(self._vector)
        self._own = _OwnRelations(self.taught, self._cached_vector)
        self._excluded: Collection[str] = ()

    def with_relations(self, relations: Iterable[Relation], excluded: Collection[str] = ()) -> Self:
        """A light copy that finds `relations` too, beside the built-in and the taught ones.

        The words of `excluded` relations are to be hidden, so no rival can take them and the gate does not stop them.
        """
        return self._finding(_OwnRelations((*self.taught, *relations), self._cached_vector, excluded), excluded)

    def with_vectors(self, vectors: Mapping[Relation, Vector]) -> Self:
        """A light copy for which these are all the user's relations."""
        return self._finding(_OwnRelations(vectors, vectors.__getitem__))

    def statements(self, conversation_id: str, exchange: Exchange, threads: int = 1) -> list[Statement]:
        """All that the last turn of `exchange` may state, whatever the score."""
        found = (
            statement(
                each,
                self._own.by_name.get(each.relation) or RELATIONS[each.relation],
                self.manifest.score(each.relation, each.confidence),
                conversation_id,
            )
            for each in self.candidates(exchange, threads)
        )
        return [each for each in found if each and (each.relation in RELATIONS or each.score >= _LEAST_OWN_SCORE)]

    def candidates(self, exchange: Exchange, threads: int = 1) -> Iterator[Candidate]:
        """The model's own readings of the last turn of `exchange`. `threads` changes the delay, never the result."""
        for window in self._windows.windows(exchange):
            glance = self._glance(window, threads)
            is_promising = glance.gate.max() >= self.manifest.min_gate
            if not (is_promising or self._excluded or self._own.by_name):  # the gate knows no user's relation
                continue
            output = self._read_on(window, glance, threads)
            built_in = without_strays(list(decode(window, output.tags, self.manifest.relations)))
            yield from (each for each in built_in if is_promising or each.relation in self._excluded)
            yield from self.own_candidates(window, output)

    def read(self, exchange: Exchange) -> Iterator[tuple[Window, Output[Probabilities]]]:
        """All that the network says of each window of the last turn of `exchange`, whatever the gate says."""
        return ((window, self._read(window)) for window in self._windows.windows(exchange))

    def gate(self, exchange: Exchange) -> float:
        """How likely the last turn of `exchange` looks, at a glance, to state a fact of a built-in relation."""
        return max((float(self._glance(window).gate.max()) for window in self._windows.windows(exchange)), default=0)

    def own_candidates(self, window: Window, output: Output[Probabilities]) -> Iterator[Candidate]:
        for names, vectors in self._own.rivals:
            # Not a matrix product, for which BLAS would start threads that fight ours.
            logits = np.einsum("sf,rf->sr", output.features, vectors)
            yield from decode_described(window, output.tags, logits, names)

    def described(self, relation: Relation) -> Vector:
        """The vector of a relation's name and description alone."""
        vector: Vector = self._read(self._windows.description(relation.name, relation.description)).vectors[0]
        return vector.copy()  # a view would keep every slot's vector alive

    def read_example(self, example: str) -> list[ReadExample]:
        """The windows of the example that hold a value, or all of a counter-example's."""
        text, spans = marked_values(example)
        windows = self._windows.windows((NumberedTurn(0, Turn(speaker="user", text=text)),))
        placed = ((window, value_slots(window, spans)) for window in windows)
        return [ReadExample(window, self._read(window), values) for window, values in placed if values or not spans]

    def _vector(self, relation: Relation) -> Vector:
        if relation in self.taught_vectors:
            return self.taught_vectors[relation]
        examples = [part for example in relation.examples for part in self.read_example(example)]
        return fitted(self.described(relation), examples)

    def _finding(self, own: _OwnRelations, excluded: Collection[str] = ()) -> Self:
        model = copy(self)
        model._own, model._excluded = own, excluded
        return model

    def _read(self, window: Window) -> Output[Probabilities]:
        return self._read_on(window, self._glance(window))

    def _glance(self, window: Window, threads: int = 1) -> Glance[Probabilities]:
        inputs = {"tokens": window.tokens, "marks": window.marks, "first_tokens": window.first_tokens}
        return Glance(*self._lower.run(inputs, threads))

    def _read_on(self, window: Window, glance: Glance[Probabilities], threads: int = 1) -> Output[Probabilities]:
        inputs = {
            "marks": window.marks,
            "first_tokens": window.first_tokens,
            "words": glance.words,
            "states": glance.states,
            "relation_vectors": self._relation_vectors,
        }
        *tags, features, vectors = self._upper.run(inputs, threads)
        return Output(Tags(*tags), features, vectors)
