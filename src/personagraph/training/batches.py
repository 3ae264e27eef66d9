"""Units to slightly noised batches. Windows are packed several to a row, so that little of a batch is padding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from personagraph.extraction.tags import Tags
from personagraph.extraction.windows import Shape, Window
from personagraph.training.network import Batch, Rows
from personagraph.training.targets import Lesson, Unit

_HIDDEN_TOKEN_SHARE = 0.03  # stands in for dropout, and for words that the encoder does not know
_LOWER_CASE_SHARE = 0.15
_LEAST_ROW_TOKENS = 64
_WIDTHS_TRIED = 24


def collate(units: Sequence[Unit], rng: np.random.Generator, mask_token: int) -> Batch:
    descriptions = {name: window for unit in units for name, window in unit.descriptions.items()}
    lessons = [Lesson(window, [], list(range(len(window.slots))), False) for window in descriptions.values()]
    lessons += [lesson for unit in units for lesson in unit.lessons]
    rows, packing = pack([lesson.window for lesson in lessons])
    tags = Tags(*zip(*(lesson.tags() for lesson in lessons), strict=True))
    targets = Tags(
        relation=_packed(tags.relation, packing),
        flags=_packed(tags.flags, packing),
        status=_packed(tags.status, packing),
        subject=_padded([_side_by_side([tags.subject[index] for index in row]) for row in packing]),
        subject_length=_packed(tags.subject_length, packing),
    )
    matches = _packed(
        [lesson.matches(list(descriptions), tagged) for lesson, tagged in zip(lessons, tags.relation, strict=True)],
        packing,
    )
    markers = torch.tensor(places(rows)[: len(descriptions)], dtype=torch.int64).reshape(-1, 2)
    return Batch(_noised(rows, rng, mask_token), markers, targets, matches)


def pack(windows: Sequence[Window]) -> tuple[Rows, list[list[int]]]:
    packing = _packing(windows)
    return _rows(windows, packing), packing


def places(rows: Rows) -> list[tuple[int, int]]:
    """For each window, its row and its first slot."""
    markers = (rows.positions.gather(1, rows.first_tokens) == 1).nonzero()
    numbers = rows.windows.gather(1, rows.first_tokens)[markers.unbind(-1)]
    return [(row, slot) for row, slot in markers[numbers.argsort()].tolist()]


def _packing(windows: Sequence[Window]) -> list[list[int]]:
    """Which windows share each row, at the width that leaves the least padding."""
    lengths = [len(window.tokens) for window in windows]
    least = max(*lengths, _LEAST_ROW_TOKENS)
    packings = {width: _first_fit(lengths, width) for width in range(least, least + _WIDTHS_TRIED)}
    return packings[min(packings, key=lambda width: width * len(packings[width]))]


def _first_fit(lengths: list[int], width: int) -> list[list[int]]:
    """Longest first, each goes in the first row that has room."""
    rows: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        with_room = (row for row in rows if sum(lengths[each] for each in row) + lengths[index] <= width)
        if row := next(with_room, None):
            row.append(index)
        else:
            rows.append([index])
    return rows


def _rows(windows: Sequence[Window], packing: list[list[int]]) -> Rows:
    starts = {
        index: sum(len(windows[before].tokens) for before in row[:place])
        for row in packing
        for place, index in enumerate(row)
    }
    return Rows(
        tokens=_packed([window.tokens for window in windows], packing),
        marks=_packed([window.marks for window in windows], packing),
        positions=_packed([np.arange(len(window.tokens)) for window in windows], packing),
        windows=_packed([np.full_like(window.tokens, number) for number, window in enumerate(windows, 1)], packing),
        first_tokens=_packed([window.first_tokens + starts[index] for index, window in enumerate(windows)], packing),
    )


def _noised(rows: Rows, rng: np.random.Generator, mask_token: int) -> Rows:
    marks = rows.marks.clone()
    shapes = marks[..., 0]
    hidden = torch.from_numpy(rng.random(shapes.shape) < _HIDDEN_TOKEN_SHARE)
    hidden &= (shapes != Shape.MARKER) & (rows.positions > 0)
    lowered = torch.from_numpy(rng.random(int(rows.windows.max()) + 1) < _LOWER_CASE_SHARE)[rows.windows]
    shapes[lowered & (shapes == Shape.CAPITALISED)] = Shape.PLAIN
    return rows._replace(tokens=rows.tokens.masked_fill(hidden, mask_token), marks=marks)


def _side_by_side(pointers: list[NDArray[np.float32]]) -> NDArray[np.float32]:
    """A row's pointers, each window's within its own slots."""
    joined: NDArray[np.float32] = torch.block_diag(*map(torch.from_numpy, pointers)).numpy()  # type: ignore[no-untyped-call]
    return joined


def _packed(arrays: Sequence[NDArray[Any]], packing: list[list[int]]) -> Tensor:
    return _padded([np.concatenate([arrays[index] for index in row]) for row in packing])


def _padded(arrays: Sequence[NDArray[Any]]) -> Tensor:
    stacked = np.zeros((len(arrays), *np.max([array.shape for array in arrays], 0)), arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)
