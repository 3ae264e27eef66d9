"""A network over pairs, with what turns dialogues into its input."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from tokenizers import Tokenizer

from personagraph.corpus.dialogues import Dialogue
from personagraph.people.model import Logits
from personagraph.training.loop import OnStep, fit
from personagraph.training.people.batches import Staged, staged, with_words_hidden
from personagraph.training.people.network import PairNetwork
from personagraph.training.people.pairs import encoded
from personagraph.training.pretrained import pretrained_tokenizer
from personagraph.training.settings import Settings

Network = TypeVar("Network", bound=PairNetwork)

_HIDDEN_WORDS_SHARE = 0.05


class Trainee(Generic[Network]):
    def __init__(self, kind: Callable[[Settings], Network], settings: Settings) -> None:
        pretrained = pretrained_tokenizer(settings.encoder)
        self.tokenizer = Tokenizer.from_str(pretrained.backend_tokenizer.to_str())
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.mask_token: int = pretrained.mask_token_id
        torch.manual_seed(settings.seed)
        self.network = kind(settings)
        self._settings = settings

    def fit(self, epochs: Iterable[Sequence[Dialogue]], checkpoint: Path, on_step: OnStep) -> None:
        fit(self.network, epochs, self._collate, self._settings, checkpoint, on_step)

    @torch.no_grad()
    def encode(self, dialogue: Dialogue) -> tuple[torch.Tensor, Staged]:
        inputs = staged(dialogue, self.tokenizer)
        return encoded(self.network.encoder, [inputs])[0], inputs

    @torch.no_grad()
    def logits(self, dialogue: Dialogue) -> Logits:
        """The logit of each label, for each of the dialogue's pairs."""
        states, inputs = self.encode(dialogue)
        return self.network.logits(states, inputs)[inputs.asked].numpy()

    def _collate(self, dialogues: Sequence[Dialogue], chance: np.random.Generator) -> list[Staged]:
        batch = [staged(dialogue, self.tokenizer) for dialogue in dialogues]
        return with_words_hidden(batch, self.mask_token, _HIDDEN_WORDS_SHARE, chance)
