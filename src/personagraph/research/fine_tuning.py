"""Training as a cached stage, in batches of a fixed size as papers state it, and running the trained network."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from operator import attrgetter
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only
from transformers.pytorch_utils import Conv1D

from personagraph.research.batching import by_length, chunks
from personagraph.research.stages import Schedule
from personagraph.training.loop import OnStep, best_device, fit, low_precision
from personagraph.training.saving import replacing
from personagraph.training.settings import Settings

_BATCHES_SORTED_TOGETHER = 16  # few enough that each epoch's batches differ
_LENGTH = attrgetter("tokens")


class Learner(nn.Module):
    """Maps a batch to its loss. The items of a batch give their length as `tokens`."""

    def collate(self, items: Sequence[Any]) -> Any:
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def batch(self, items: Sequence[Any]) -> Any:
        return tree_map_only(Tensor, lambda tensor: tensor.to(self.device), self.collate(items))


Network = TypeVar("Network", bound=Learner)


class _Batch(NamedTuple):
    items: Sequence[Any]

    @property
    def tokens(self) -> int:
        return sum(map(_LENGTH, self.items))


def train(
    network: Learner,
    epoch: Callable[[Random], Sequence[Any]],
    schedule: Schedule,
    seed: int,
    file: Path,
    on_step: OnStep,
    dev: Sequence[Any] = (),
) -> None:
    """Give `network` the weights in `file`, and first train them if there are none.

    `epoch` draws the items of one epoch. With `dev` items, the epoch with the lowest loss on them is kept.
    """
    if not file.exists():
        chance = Random(seed)
        epochs = [_batches(epoch(chance), schedule.batch_size, chance) for _ in range(schedule.epochs)]
        checkpoint, best = file.with_suffix(".checkpoint"), file.with_suffix(".best")
        choosing = bool(dev) and schedule.epochs > 1

        def after_step(step: int, steps: int, loss: float) -> None:
            on_step(step, steps, loss)
            if choosing and step < steps and step % len(epochs[0]) == 0:
                _keep_if_best(network, _loss(network, dev, schedule.batch_size), best)

        # With room for one token, the loop takes each of these batches as it is.
        settings = Settings(learning_rate=schedule.learning_rate, new_weights_rate=1, batch_tokens=1, seed=seed)
        torch.manual_seed(seed)
        fit(network, epochs, lambda batches, _: network.collate(batches[0].items), settings, checkpoint, after_step)
        _keep_if_best(network, _loss(network, dev, schedule.batch_size) if choosing else 0.0, best)
        best.replace(file)
        checkpoint.unlink()
    network.load_state_dict(_saved(file)["weights"])


@contextmanager
def running(network: Network) -> Iterator[Network]:
    """A copy of `network` for inference, on the best device, with its matrices cast once and not at every token."""
    device = best_device()
    copy = deepcopy(network).to(device).eval()
    with torch.no_grad(), low_precision(device):
        for module in copy.modules():
            if isinstance(module, nn.Linear | Conv1D):
                module.to(matrix_type(device))
        yield copy


def matrix_type(device: torch.device) -> torch.dtype:
    return torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else torch.float32


def _batches(items: Sequence[Any], size: int, chance: Random) -> list[_Batch]:
    pools = chunks(chance.sample(items, len(items)), size * _BATCHES_SORTED_TOGETHER)
    return [_Batch(batch) for pool in pools for batch in by_length(pool, _LENGTH, size)]


def _loss(network: Learner, items: Sequence[Any], size: int) -> float:
    batches = by_length(items, _LENGTH, size)
    with running(network) as copy:
        return fmean([copy(copy.batch(batch)).item() for batch in batches], list(map(len, batches)))


def _keep_if_best(network: Learner, loss: float, file: Path) -> None:
    if not file.exists() or loss < _saved(file)["loss"]:
        with replacing(file) as partial:
            torch.save({"loss": loss, "weights": network.state_dict()}, partial)


def _saved(file: Path) -> dict[str, Any]:
    return dict(torch.load(file, map_location="cpu", weights_only=True))
