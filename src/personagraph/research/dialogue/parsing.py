"""SocAoG's parse graph, and its incremental parsing by Metropolis sampling."""

from collections.abc import Callable, Mapping, Sequence
from math import exp
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Edge = tuple[int, int]  # two people, in order
Attributes = tuple[bool, ...]
Norms = Callable[[Attributes, Attributes], Sequence[float]]  # the beta and gamma energy of each relation

_SWEEPS = 10  # w
_MOST_STEPS = 1500  # S_max
_RELATION_MOVES = 0.7  # q1; the rest change an attribute


class Alpha(NamedTuple):
    """The energies that the dialogue so far gives."""

    relations: Mapping[Edge, Sequence[float]]  # of each relation; the last is "none"
    attributes: Sequence[Sequence[float]]  # for each person, of having each attribute rather than not


class ParseGraph:
    """Each person's attributes and each pair's relation. A new edge starts at the dialogue's likeliest relation."""

    def __init__(self, people: int, attributes: int, norms: Norms, chance: Random) -> None:
        self.attributes: list[Attributes] = [(False,) * attributes] * people
        self.relations: dict[Edge, int] = {}
        self._norms, self._chance = norms, chance

    def parse(self, alpha: Alpha, steps: int | None = None) -> dict[Edge, NDArray[np.float64]]:
        """Go on sampling from the present graph. Gives each edge's share of the samples in each relation."""
        edges = list(alpha.relations)
        count, people, attributes = len(alpha.relations[edges[0]]), len(self.attributes), len(self.attributes[0])
        steps = steps or min(_SWEEPS * (people * attributes + people * (people - 1) * count), _MOST_STEPS)
        self.relations = {edge: self.relations.get(edge, int(np.argmin(alpha.relations[edge]))) for edge in edges}
        samples = []
        for _ in range(steps):
            if self._chance.random() > _RELATION_MOVES:
                self._move_attribute(alpha, self._chance.randrange(people), self._chance.randrange(attributes))
            else:
                self._move_relation(alpha, self._chance.choice(edges), self._chance.randrange(count))
            samples.append(list(self.relations.values()))
        columns = zip(edges, np.array(samples).T, strict=True)
        return {edge: np.bincount(column, minlength=count) / steps for edge, column in columns}

    def _move_relation(self, alpha: Alpha, edge: Edge, new: int) -> None:
        old, dialogue, norms = self.relations[edge], alpha.relations[edge], self._norms_of(edge)
        if self._accepts(dialogue[new] + norms[new] - dialogue[old] - norms[old]):
            self.relations[edge] = new

    def _move_attribute(self, alpha: Alpha, person: int, attribute: int) -> None:
        old, before = self.attributes[person], self._energy_around(person)
        self.attributes[person] = (*old[:attribute], not old[attribute], *old[attribute + 1 :])
        dialogue = alpha.attributes[person][attribute] * (-1 if old[attribute] else 1)
        if not self._accepts(dialogue + self._energy_around(person) - before):
            self.attributes[person] = old

    def _energy_around(self, person: int) -> float:
        return sum(self._norms_of(edge)[relation] for edge, relation in self.relations.items() if person in edge)

    def _norms_of(self, edge: Edge) -> Sequence[float]:
        return self._norms(self.attributes[edge[0]], self.attributes[edge[1]])

    def _accepts(self, added_energy: float) -> bool:
        """With probability min(1, p'/p)."""
        return added_energy <= 0 or self._chance.random() < exp(-added_energy)
