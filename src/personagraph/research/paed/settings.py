"""The settings of a PAED run. The defaults are the paper's (section 5.3 and appendix B)."""

from dataclasses import dataclass, replace
from enum import StrEnum

from personagraph.research.stages import Schedule

TOP_K = 50  # wherever tokens are sampled

_GENERATOR = Schedule(epochs=5, learning_rate=3e-5, batch_size=128)
_EXTRACTOR = Schedule(epochs=5, learning_rate=6e-5, batch_size=32)
_META_VAE = Schedule(epochs=10, learning_rate=0.005, batch_size=32)


class Sampler(StrEnum):
    META_VAE = "meta-vae"  # PAED
    NONE = "none"  # RelationPrompt
    SPERT = "spert"
    RSAN = "rsan"
    GENTAXO = "gentaxo"
    RANDOM = "random"


class Decoding(StrEnum):
    GREEDY = "greedy"
    TOP_K = "top-k"
    SEARCH = "search"


@dataclass(frozen=True)
class Pretrained:
    name: str
    frozen_layers: int = 0  # the lowest; with any, the embeddings are frozen too
    dropout: float = 0.1


@dataclass(frozen=True)
class Plan:
    generator: Pretrained = Pretrained("openai-community/gpt2")
    extractor: Pretrained = Pretrained("facebook/bart-base")
    generator_schedule: Schedule = _GENERATOR
    extractor_schedule: Schedule = _EXTRACTOR
    synthetic_schedule: Schedule = _EXTRACTOR
    vae_schedule: Schedule = _META_VAE
    per_relation: int | None = None  # the most samples of a seen relation in each epoch
    samples: int = 250  # synthetic ones, for each unseen relation
    negatives: int = 3
    csc_weight: float = 0.5
    test_sentences: int | None = None  # the most with one triplet that are scored
    seed: int = 0


# For users' relations. The corpus has thousands of relations, with a few samples of each.
OWN_RELATIONS = Plan(
    generator=replace(Plan.generator, frozen_layers=3, dropout=0), generator_schedule=Schedule(1, 2e-4, 32)
)
