"""What the generator and the extractor share: a pretrained model that learns to write the next token (equation 1)."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from personagraph.errors import InputError, OptionError
from personagraph.research.batching import Tokens, padded
from personagraph.research.fine_tuning import Learner, matrix_type
from personagraph.research.paed.settings import Pretrained

ROW_STEP = 16  # decoding keeps a multiple of this many rows

_TARGET_STEP = 64
_NO_TARGET = -100
_LAYER = re.compile(r"(?:h|layers)\.(\d+)\.")


class Script(NamedTuple):
    """Tokens for a decoder to read, and the positions of those that it must learn to write."""

    ids: Tokens
    taught: tuple[int, ...]

    @classmethod
    def of(cls, pieces: Iterable[tuple[Tokens, Tokens]]) -> "Script":
        """Each piece has tokens that are given, and then tokens to write."""
        ids: Tokens = ()
        taught: list[int] = []
        for given, written in pieces:
            ids += given + written
            taught += range(len(ids) - len(written), len(ids))
        return cls(ids, tuple(taught))

    @property
    def tokens(self) -> int:
        return len(self.ids)


class Scripts(NamedTuple):
    ids: Tensor  # padded on the right, where causal attention needs no mask
    places: Tensor  # in the flattened batch, of the states that have a target
    targets: Tensor

    @classmethod
    def of(cls, scripts: Sequence[Script]) -> "Scripts":
        ids = padded([script.ids for script in scripts])
        places = torch.tensor([row * ids.shape[1] + at for row, script in enumerate(scripts) for at in script.taught])
        spare = 0, -len(places) % _TARGET_STEP
        targets = functional.pad(ids.flatten()[places], spare, value=_NO_TARGET)
        return cls(ids, functional.pad(places - 1, spare), targets)


class LanguageModel(Learner):
    def __init__(self, pretrained: Pretrained, kind: str, **configuration: Any) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            found = transformers.AutoConfig.from_pretrained(pretrained.name).model_type
        except (OSError, ValueError) as error:
            raise OptionError(f"cannot load the model {pretrained.name!r}: {error}") from None
        if found != kind:
            raise OptionError(f"the {type(self).__name__.lower()} must be a {kind} model, and not {found}")
        self.model = transformers.AutoModel.from_pretrained(pretrained.name, dtype=torch.float32, **configuration)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(pretrained.name)
        if pretrained.frozen_layers:
            self._freeze(pretrained.frozen_layers)

    def save(self, folder: Path) -> None:
        """As a pretrained model."""
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def encode(self, text: str) -> Tokens:
        ids = tuple(self._tokenizer.backend_tokenizer.encode(text, add_special_tokens=False).ids)
        if len(ids) > (limit := self.model.config.max_position_embeddings // 2):  # the rest is for the template
            raise InputError(f"{text[:40]!r}... has {len(ids):,} tokens, over the limit of {limit}")
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        return " ".join(self._tokenizer.backend_tokenizer.decode(ids).split())

    def output_matrix(self) -> Tensor:
        """Centring changes no probability, and keeps GPT-2's logits small enough for bf16 to tell apart."""
        embeddings: Tensor = self.model.get_input_embeddings().weight
        return (embeddings - embeddings.detach().mean(0)).to(matrix_type(self.device))

    def next_token_loss(self, states: Tensor, scripts: Scripts) -> Tensor:
        logits = functional.linear(states.flatten(0, 1)[scripts.places], self.output_matrix())
        return functional.cross_entropy(logits.float(), scripts.targets, ignore_index=_NO_TARGET)

    def _freeze(self, layers: int) -> None:
        for name, weight in self.model.named_parameters():
            layer = _LAYER.search(name)
            weight.requires_grad = bool(layer and int(layer[1]) >= layers)
        if not any(weight.requires_grad for weight in self.model.parameters()):
            raise OptionError(f"{layers} frozen layers leave the {type(self).__name__.lower()} none to train")
