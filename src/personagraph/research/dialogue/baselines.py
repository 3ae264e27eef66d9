"""BERT and BERT-S (Yu et al. 2020): a pass over the whole dialogue for each pair."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from personagraph.corpus.dialogues import Dialogue, Pair
from personagraph.people.labels import LABELS
from personagraph.people.model import Logits
from personagraph.research.dialogue.bench import Bench
from personagraph.research.dialogue.evaluation import Figures
from personagraph.research.dialogue.mixture import Source, epochs
from personagraph.training.loop import fit
from personagraph.training.people.batches import UNKNOWN
from personagraph.training.people.encoder import Encoder
from personagraph.training.people.losses import label_loss
from personagraph.training.people.pairs import RARE
from personagraph.training.pretrained import pretrained_tokenizer
from personagraph.training.settings import Settings

_MOST_TOKENS = 512  # the paper cuts the dialogue's end
_RESERVED = ("[S1]", "[S2]")
_BATCH_TOKENS = 2048


class Question(NamedTuple):
    sequence: Tensor
    targets: Tensor

    @property
    def tokens(self) -> int:
        return len(self.sequence)


class Baseline(nn.Module):
    """With `marks_speakers` it is BERT-S: an argument who speaks is renamed to a reserved token."""

    def __init__(self, settings: Settings, marks_speakers: bool) -> None:
        super().__init__()
        self._marks_speakers = marks_speakers
        self._tokenizer = pretrained_tokenizer(settings.encoder)
        self._tokenizer.add_tokens(list(_RESERVED), special_tokens=True)
        self.encoder = Encoder(settings)
        self.encoder.pretrained.resize_token_embeddings(len(self._tokenizer), mean_resizing=False)
        self.encoder.pretrained.get_input_embeddings().requires_grad_(True)
        self.output = nn.Linear(self.encoder.size, len(LABELS))
        nn.init.constant_(self.output.bias, RARE)

    def question(self, dialogue: Dialogue, pair: Pair) -> Question:
        """The dialogue, then the subject, then the object."""
        sides = pair.subject, pair.object
        marks = {side.speaker: mark for side, mark in zip(sides, _RESERVED, strict=True) if self._marks_speakers}
        labels = (", ".join(marks.get(each, each) for each in line.speakers) for line in dialogue.lines)
        text = " ".join(f"{label}: {line.text}" for label, line in zip(labels, dialogue.lines, strict=True))
        names = (marks.get(side.speaker, side.speaker) if side.speaker else "".join(side.names[:1]) for side in sides)
        arguments = f" {self._tokenizer.sep_token} ".join(names)
        tokens = self._tokenizer(text, arguments, truncation="only_first", max_length=_MOST_TOKENS)["input_ids"]
        return Question(torch.tensor(tokens), torch.tensor([pair.targets.get(label, UNKNOWN) for label in LABELS]))

    def forward(self, batch: Sequence[Question]) -> Tensor:
        return label_loss(self._logits(batch), torch.stack([each.targets for each in batch])).sum()

    @torch.no_grad()
    def logits(self, dialogue: Dialogue) -> Logits:
        return self._logits([self.question(dialogue, pair) for pair in dialogue.pairs]).numpy()

    def _logits(self, batch: Sequence[Question]) -> Tensor:
        logits: Tensor = self.output(torch.stack([each[0] for each in self.encoder([each.sequence for each in batch])]))
        return logits.float()


def compare(bench: Bench) -> Figures:
    plan, figures = bench.plan, {}
    settings = replace(plan.first_stage, epochs=plan.epochs, batch_tokens=_BATCH_TOKENS)
    source = Source([each.dialogue for each in bench.train], plan.share, has_cast=True)
    for name, marks_speakers in {"bert": False, "bert_s": True}.items():
        torch.manual_seed(plan.seed)
        network = Baseline(settings, marks_speakers)
        questions = (
            [network.question(dialogue, pair) for dialogue in epoch for pair in dialogue.pairs]
            for epoch in epochs([source], plan.epochs, plan.seed)
        )
        fit(network, questions, _as_they_are, settings, bench.checkpoint(name), bench.listener.on_step)
        figures[name] = bench.scored(name, network.logits)
    return figures


def _as_they_are(questions: Sequence[Question], _: np.random.Generator) -> list[Question]:
    return list(questions)
