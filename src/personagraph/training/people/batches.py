"""Dialogues to tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from personagraph.corpus.dialogues import Dialogue
from personagraph.people.labels import LABELS, PLACES
from personagraph.people.scenes import Person, Scene

UNKNOWN = -1.0  # a target that teaches nothing


class Staged(NamedTuple):
    """A dialogue's input and targets. Pairs come both ways round: the second half mirrors the first."""

    chunks: list[Tensor]
    capitals: Tensor  # token
    roles: Tensor  # person, token, role
    pairs: Tensor  # pair, side
    asked: Tensor  # for each of the dialogue's pairs, its place here
    targets: Tensor  # pair, label
    triggers: Tensor  # pair, token
    has_trigger: Tensor  # pair
    names: Tensor  # token


def staged(dialogue: Dialogue, tokenizer: Tokenizer) -> Staged:
    scene = Scene(dialogue.lines, tokenizer)
    people: dict[Person, int] = {}
    asked = [tuple(people.setdefault(side, len(people)) for side in pair[:2]) for pair in dialogue.pairs]
    one_way = sorted({tuple(sorted(sides)) for sides in asked})
    pairs = [*one_way, *(sides[::-1] for sides in one_way)]
    places = [pairs.index(sides) for sides in asked]
    targets = np.full((len(pairs), len(LABELS)), UNKNOWN, np.float32)
    triggers = np.zeros((len(pairs), len(scene)), bool)
    has_trigger = np.full(len(pairs), UNKNOWN, np.float32)
    for place, pair in zip(places, dialogue.pairs, strict=True):
        targets[place, [PLACES[label] for label in pair.targets]] = list(pair.targets.values())
        if pair.triggers is not None:
            triggers[place] |= scene.covering(pair.triggers)
            has_trigger[place] = triggers[place].any()
    names = np.where(scene.covering(dialogue.names), 1.0, 0.0 if dialogue.has_all_names else UNKNOWN)
    roles = np.stack([scene.roles(person) for person in people])
    arrays = scene.is_capital, roles, pairs, places, targets, triggers, has_trigger, names.astype(np.float32)
    return Staged([torch.tensor(chunk) for chunk in scene.chunks()], *map(torch.tensor, arrays))


def with_words_hidden(
    batch: Sequence[Staged], mask_token: int, share: float, chance: np.random.Generator
) -> list[Staged]:
    """Some tokens masked, which stands in for dropout at no cost. Triggers are spared."""
    hidden = []
    for each in batch:
        chosen = torch.tensor(chance.random(len(each.capitals)) < share) & ~each.triggers.any(0)
        hidden.append(with_mask(each, chosen, mask_token))
    return hidden


def with_mask(dialogue: Staged, chosen: Tensor, mask_token: int) -> Staged:
    parts = chosen.split_with_sizes([len(chunk) - 2 for chunk in dialogue.chunks])
    masks = (torch.nn.functional.pad(part, (1, 1)) for part in parts)
    return dialogue._replace(
        chunks=[chunk.masked_fill(mask, mask_token) for chunk, mask in zip(dialogue.chunks, masks, strict=True)]
    )
