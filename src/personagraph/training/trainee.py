"""A new fact network, with what turns text into its input."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import torch
from tokenizers import Tokenizer

from personagraph.extraction.windows import WindowMaker
from personagraph.training.batches import collate
from personagraph.training.loop import OnStep, fit
from personagraph.training.network import FactNetwork
from personagraph.training.pretrained import pretrained_tokenizer
from personagraph.training.settings import Settings
from personagraph.training.targets import Unit


class Trainee:
    def __init__(self, settings: Settings, learns_from_examples: bool = True) -> None:
        pretrained = pretrained_tokenizer(settings.encoder)
        self.tokenizer = Tokenizer.from_str(pretrained.backend_tokenizer.to_str())
        self.windows = WindowMaker(self.tokenizer)
        torch.manual_seed(settings.seed)
        self.network = FactNetwork(settings.encoder, pretrained, learns_from_examples)
        if settings.frozen_layers:
            self.network.freeze(settings.frozen_layers)
        self._collate = partial(collate, mask_token=pretrained.mask_token_id)
        self._settings = settings

    def fit(self, epochs: Iterable[Sequence[Unit]], checkpoint: Path, on_step: OnStep) -> None:
        fit(self.network, epochs, self._collate, self._settings, checkpoint, on_step)
