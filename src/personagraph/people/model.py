"""A people model, loaded from its folder."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from personagraph.errors import MissingExtraError
from personagraph.extraction.manifest import TOKENIZER_FILE
from personagraph.extraction.runtime import Network, loading
from personagraph.people.manifest import ENCODER_FILE, PAIRS_FILE, PeopleManifest
from personagraph.people.scenes import Line, Person, Scene

Logits = NDArray[np.float32]

_PAIRS_AT_ONCE = 4  # so that their tokens stay in the processor's cache


class Encoded(NamedTuple):
    scene: Scene
    states: NDArray[np.float32]
    names: Logits  # of each token's being part of a person's name


class Judgement(NamedTuple):
    """What the model makes of a pair. The other way round, a label has its inverse's logit."""

    labels: Logits
    labels_back: Logits
    has_trigger: float
    trigger: Logits  # for each token


class PeopleModel:
    """Safe to share between threads."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        self.manifest = PeopleManifest.load(self.folder)
        with loading(self.folder):
            self._tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER_FILE))
        self._encoder, self._pairs = Network(self.folder / ENCODER_FILE), Network(self.folder / PAIRS_FILE)

    def encode(self, lines: Sequence[Line], threads: int = 1) -> Encoded:
        scene = Scene(lines, self._tokenizer)
        chunks = scene.chunks()
        capitals = np.split(scene.is_capital, np.cumsum([len(chunk) - 2 for chunk in chunks[:-1]]))
        inputs = ({"tokens": chunk, "capitals": each} for chunk, each in zip(chunks, capitals, strict=True))
        parts = zip(*(self._encoder.run(each, threads) for each in inputs), strict=True)
        return Encoded(scene, *map(np.concatenate, parts))

    def judge(self, encoded: Encoded, pairs: Sequence[tuple[Person, Person]], threads: int = 1) -> list[Judgement]:
        people = {person: place for place, person in enumerate(dict.fromkeys(each for two in pairs for each in two))}
        roles = np.array([encoded.scene.roles(person) for person in people])
        judgements: list[Judgement] = []
        for first in range(0, len(pairs), _PAIRS_AT_ONCE):
            places = np.array([[people[each] for each in two] for two in pairs[first : first + _PAIRS_AT_ONCE]])
            present, places = np.unique(places, return_inverse=True)
            inputs = {"states": encoded.states, "roles": roles[present], "pairs": places}
            judgements += map(Judgement, *self._pairs.run(inputs, threads))
        return judgements


def people_model(folder: str | PathLike[str] | None) -> PeopleModel:
    return PeopleModel(folder) if folder else _installed()


@cache
def _installed() -> PeopleModel:
    if not (package := find_spec("personagraph_people")) or not package.origin:
        raise MissingExtraError(
            "the people model is not installed. In personagraph's folder, run: pip install ./people-model\n"
            "It learned from DialogRE, so it is for non-commercial research only."
        )
    return PeopleModel(Path(package.origin).parent)
