"""Batches with little padding and few shapes, since a CPU compiles its bf16 kernels anew for each shape."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil
from random import Random
from typing import TypeVar

import torch
from torch import Tensor

Item = TypeVar("Item")
Tokens = tuple[int, ...]

_WIDTH_STEP = 4


def some(items: Sequence[Item], most: int | None, chance: Random) -> list[Item]:
    """Up to `most` of `items`, or all, in a random order."""
    return chance.sample(items, min(len(items), most or len(items)))


def filled(items: Sequence[Item], step: int) -> list[Item]:
    """`items`, with the last repeated up to a multiple of `step`."""
    return list(items) + list(items[-1:]) * (-len(items) % step)


def padded(rows: Sequence[Tokens], padding: int = 0) -> Tensor:
    width = ceil(max(map(len, rows)) / _WIDTH_STEP) * _WIDTH_STEP
    return torch.tensor([row + (padding,) * (width - len(row)) for row in rows])


def attention_mask(rows: Sequence[Tokens]) -> Tensor:
    return padded([(1,) * len(row) for row in rows])


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def by_length(items: Iterable[Item], length: Callable[[Item], int], size: int) -> list[Sequence[Item]]:
    return chunks(sorted(items, key=length), size)
