"""SocAoG's social norms: the beta and gamma energies, and their contrastive training."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from personagraph.research.dialogue.parsing import Attributes, Norms

_MARGIN = 1.0


class AnnotatedGraph(NamedTuple):
    """Each tensor has an entry for each edge."""

    subjects: Tensor  # their attributes
    objects: Tensor
    alpha: Tensor  # the dialogue's energy of each relation
    relations: Tensor

    @property
    def tokens(self) -> int:
        return len(self.relations)


class Contrast(NamedTuple):
    graph: AnnotatedGraph
    corrupted: Tensor  # for each edge, a wrong relation to put in its place


class SocialNorms(nn.Module):
    def __init__(self, attributes: int, relations: int) -> None:
        super().__init__()
        self.relation_given_people = nn.Linear(2 * attributes, relations)
        self.people_given_relation = nn.Parameter(torch.full((relations, 2, attributes), -3.0))
        self.log_weights = nn.Parameter(torch.full((3,), -1.0))  # beta, gamma left and gamma right
        for weight in self.relation_given_people.parameters():
            nn.init.zeros_(weight)

    def energies(self, subjects: Tensor, objects: Tensor) -> Tensor:
        """For each edge and relation, the paper's three potentials."""
        both, weights = torch.stack([subjects, objects], 1).float(), self.log_weights.exp()
        beta = self.relation_given_people(both.flatten(1)).float().log_softmax(-1)
        gamma = functional.logsigmoid((2 * both[:, None] - 1) * self.people_given_relation).sum(-1)
        # Training only compares relations, so what they share is untrained, and would tax every attribute.
        gamma = gamma - gamma.mean(1, keepdim=True)
        energies: Tensor = -weights[0] * beta - (weights[1:] * gamma).sum(-1)
        return energies

    def forward(self, batch: Contrast) -> Tensor:
        """The annotated graph must have less energy than one with a corrupted edge, by a margin."""
        graph, corrupted = batch
        energies = graph.alpha + self.energies(graph.subjects, graph.objects)
        true, wrong = energies.gather(1, torch.stack([graph.relations, corrupted], 1)).T
        return functional.relu(_MARGIN + true - wrong).mean()

    def for_parsing(self) -> Norms:
        @cache
        @torch.no_grad()
        def norms(subject: Attributes, object_: Attributes) -> list[float]:
            return self.energies(torch.tensor([subject]), torch.tensor([object_]))[0].tolist()

        return norms


def contrasted(graphs: Sequence[AnnotatedGraph], chance: np.random.Generator) -> Contrast:
    """Wrong relations are drawn as the dialogue alone would draw them, since the others teach nothing."""
    graph = AnnotatedGraph(*map(torch.cat, zip(*graphs, strict=True)))
    noisy = torch.tensor(chance.gumbel(size=graph.alpha.shape)) - graph.alpha
    return Contrast(graph, noisy.scatter(1, graph.relations[:, None], -torch.inf).argmax(1))
