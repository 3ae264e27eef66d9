"""A new fact network, with what turns text into its input."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from personagraph.errors import OptionError
from personagraph.extraction.windows import WindowMaker
from personagraph.training.batches import collate
from personagraph.training.loop import OnStep, fit
from personagraph.training.network import FactNetwork
from personagraph.training.settings import Settings
from personagraph.training.targets import Unit

_ENCODER_TYPES = ("bert", "roberta")


class Trainee:
    def __init__(self, settings: Settings) -> None:
        pretrained = _pretrained_tokenizer(settings.encoder)
        self.tokenizer = Tokenizer.from_str(pretrained.backend_tokenizer.to_str())
        self.windows = WindowMaker(self.tokenizer)
        torch.manual_seed(settings.seed)
        self.network = FactNetwork(settings.encoder, pretrained)
        if settings.frozen_layers:
            self.network.freeze(settings.frozen_layers)
        self._collate = partial(collate, mask_token=pretrained.mask_token_id)
        self._settings = settings

    def fit(self, epochs: Iterable[Sequence[Unit]], checkpoint: Path, on_step: OnStep) -> None:
        fit(self.network, epochs, self._collate, self._settings, checkpoint, on_step)


def _pretrained_tokenizer(encoder: str) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        kind = transformers.AutoConfig.from_pretrained(encoder).model_type
    except (OSError, ValueError) as error:
        raise OptionError(f"cannot load the encoder {encoder!r}: {error}") from None
    if kind not in _ENCODER_TYPES:
        raise OptionError(f"{encoder!r} is a {kind} model. The encoder must be one of: {', '.join(_ENCODER_TYPES)}.")
    return transformers.AutoTokenizer.from_pretrained(encoder)
