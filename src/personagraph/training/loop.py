"""The training loop: seeded, resumable, and on CUDA or in bf16 where the machine has them."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from random import Random
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from torch import nn
from torch.utils._pytree import tree_map_only
from transformers import get_linear_schedule_with_warmup

from personagraph.errors import OptionError
from personagraph.training.saving import replacing
from personagraph.training.settings import Settings


class _Sized(Protocol):
    @property
    def tokens(self) -> int: ...


Item = TypeVar("Item", bound=_Sized)
OnStep = Callable[[int, int, float], None]  # hears the steps done, their total and the loss

_WARM_UP_SHARE = 0.06
SECONDS_BETWEEN_CHECKPOINTS = 180


def fit(
    network: nn.Module,
    epochs: Iterable[Sequence[Item]],
    collate: Callable[[Sequence[Item], np.random.Generator], Any],
    settings: Settings,
    checkpoint: Path,
    on_step: OnStep,
) -> None:
    """Train `network`, which maps a batch to its loss, on the items of each epoch."""
    device = best_device()
    network.to(device).train()
    batches = _batches(epochs, settings)
    optimizer = _optimizer(network, settings)
    schedule = get_linear_schedule_with_warmup(optimizer, int(_WARM_UP_SHARE * len(batches)), len(batches))
    parts = {"network": network, "optimizer": optimizer, "schedule": schedule}
    run = f"{settings}, {sum(item.tokens for batch in batches for item in batch)} tokens"
    if checkpoint.exists():
        _restore(checkpoint, run, parts)
    elif settings.start_from:
        with _loaded(settings.start_from) as saved:
            network.load_state_dict(saved["network"])
    saved_at = time.monotonic()
    for step in range(schedule.last_epoch, len(batches)):
        batch = collate(batches[step], np.random.default_rng([settings.seed, step]))
        with low_precision(device):
            loss = network(tree_map_only(torch.Tensor, lambda tensor: tensor.to(device), batch))
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS or step + 1 == len(batches):
            _save(checkpoint, run, parts)
            saved_at = time.monotonic()
        on_step(step + 1, len(batches), loss.item())
    network.cpu().eval()


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def low_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bf16(device))


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _batches(epochs: Iterable[Sequence[Item]], settings: Settings) -> list[list[Item]]:
    """Every batch of the run. Each holds as many items as fit in its tokens."""
    chance = Random(settings.seed)
    batches: list[list[Item]] = []
    for items in epochs:
        room = 0
        for item in chance.sample(items, len(items)):
            if item.tokens > room:
                batches.append([])
                room = settings.batch_tokens
            batches[-1].append(item)
            room -= item.tokens
    return batches


def _optimizer(network: nn.Module, settings: Settings) -> torch.optim.Optimizer:
    """Pretrained weights, which are those under `encoder`, move more slowly than new ones."""
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    pretrained = [trained.pop(name) for name in list(trained) if name.startswith("encoder.")]
    groups = [
        {"params": pretrained, "lr": settings.learning_rate},
        {"params": list(trained.values()), "lr": settings.new_weights_rate * settings.learning_rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def _save(checkpoint: Path, run: str, parts: dict[str, Any]) -> None:
    with replacing(checkpoint) as partial:
        torch.save({"run": run} | {name: part.state_dict() for name, part in parts.items()}, partial)


@contextmanager
def _loaded(checkpoint: Path) -> Iterator[dict[str, Any]]:
    try:
        yield torch.load(checkpoint, map_location="cpu", weights_only=True)
    except (RuntimeError, KeyError, EOFError, UnpicklingError):
        raise OptionError(f"{checkpoint} is not a checkpoint of a run with this encoder") from None


def _restore(checkpoint: Path, run: str, parts: dict[str, Any]) -> None:
    with _loaded(checkpoint) as saved:
        if saved["run"] != run:
            raise OptionError(f"{checkpoint} is from another run ({saved['run']}). Delete it, or name another.")
        for name, part in parts.items():
            part.load_state_dict(saved[name])
