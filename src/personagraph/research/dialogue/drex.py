"""D-REX (Albalak et al. 2022): a frozen ranker, an explainer, and a re-ranker that reads the explanation."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from statistics import fmean
from typing import Self

import torch
from torch import Tensor, nn

from personagraph.metrics import Tally
from personagraph.people.labels import DIALOGRE, LABELS, PLACES, outputs
from personagraph.people.scenes import Scene
from personagraph.research.dialogue.bench import Bench
from personagraph.research.dialogue.dialogre import Episode
from personagraph.research.dialogue.evaluation import Figures
from personagraph.research.dialogue.spans import best_span, sampled_span, span_loss
from personagraph.training.people.batches import Staged, with_mask
from personagraph.training.people.losses import TRIGGER_WEIGHT, label_loss
from personagraph.training.people.network import PairNetwork
from personagraph.training.people.pairs import SIZE, encoded
from personagraph.training.people.trainee import Trainee
from personagraph.training.pretrained import pretrained_tokenizer
from personagraph.training.settings import Settings
from personagraph.words import plain_words

_TOP = 5


class Joint(PairNetwork):
    """The paper's baseline: one reader gives both the relation and a span. Its encoder is frozen, as D-REX's is."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.encoder.requires_grad_(False)
        self.span = nn.Linear(SIZE, 2)

    def explain(self, states: Tensor, roles: Tensor, pairs: Tensor, relations: Tensor) -> Tensor:
        span: Tensor = self.span(self.reader(states, roles, pairs).tokens)
        return span

    def loss(self, states: Tensor, dialogue: Staged) -> Tensor:
        tokens, _, context = self.reader(states, dialogue.roles, dialogue.pairs)
        explanation_loss = span_loss(self.span(tokens), dialogue.triggers)
        return (label_loss(self.classifier(context), dialogue.targets) + TRIGGER_WEIGHT * explanation_loss).sum()


class Drex(PairNetwork):
    """What it inherits is the ranker. All three modules read that one's encoding."""

    def __init__(self, settings: Settings, has_rewards: bool = True) -> None:
        super().__init__(settings)
        self._has_rewards = has_rewards
        self._mask_token = pretrained_tokenizer(settings.encoder).mask_token_id
        self.explainer, self.reranker, self.reclassifier = map(deepcopy, (self.reader, self.reader, self.classifier))
        self.relations = nn.Embedding(len(LABELS), SIZE)
        self.span = nn.Linear(SIZE, 2)
        self.explained = nn.Parameter(torch.zeros(SIZE))
        nn.init.normal_(self.relations.weight, std=0.3)
        for part in self._ranker_parts:
            part.requires_grad_(False)

    @property
    def _ranker_parts(self) -> tuple[nn.Module, ...]:
        return self.encoder, self.reader, self.classifier

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for part in self._ranker_parts:
            part.eval()  # dropout would be noise in both rewards
        return self

    def take_weights(self, other: PairNetwork) -> None:
        for own, theirs in (self.explainer, other.reader), (self.reranker, other.reader):
            own.load_state_dict(theirs.state_dict())
        self.reclassifier.load_state_dict(other.classifier.state_dict())
        super().take_weights(other)

    def explain(self, states: Tensor, roles: Tensor, pairs: Tensor, relations: Tensor) -> Tensor:
        span: Tensor = self.span(self.explainer(states, roles, pairs, self.relations(relations)[:, None]).tokens)
        return span

    def logits(self, states: Tensor, dialogue: Staged) -> Tensor:
        """The explanations are for the ranker's guesses, never for the gold relation."""
        ranked = super().logits(states, dialogue)
        spans = (self.explain(states, dialogue.roles, dialogue.pairs, guess) for guess in _guesses(ranked).T)
        return (ranked + torch.stack([self._reranked(states, dialogue, best_span(each)) for each in spans]).mean(0)) / 2

    def total_loss(self, states: Sequence[Tensor], batch: Sequence[Staged]) -> Tensor:
        losses, log_probabilities, rewards = map(torch.cat, zip(*map(self._step, states, batch), strict=True))
        standardised = (rewards - rewards.mean(0)) / (rewards.std(0, correction=0) + 1e-6)
        return losses.sum() - TRIGGER_WEIGHT * (log_probabilities * standardised.sum(1)).sum()

    def _step(self, states: Tensor, dialogue: Staged) -> tuple[Tensor, Tensor, Tensor]:
        """For each labelled pair: the supervised loss, the log probability of a drawn explanation, and its rewards."""
        roles, pairs, asked = dialogue.roles, dialogue.pairs, dialogue.asked
        ranked = super().logits(states, dialogue)
        gold = dialogue.targets[asked].argmax(1)
        trigger_loss = span_loss(self.explain(states, roles, pairs[asked], gold), dialogue.triggers[asked])
        guess = _guesses(ranked)[:, int(torch.randint(_TOP, ()))]
        span, log_probability = sampled_span(self.explain(states, roles, pairs, guess))
        reranker_loss = label_loss(self._reranked(states, dialogue, span), dialogue.targets)
        rewards = reranker_loss.new_zeros(len(pairs), 2)
        if self._has_rewards:
            [masked] = encoded(self.encoder, [with_mask(dialogue, span[asked].any(0), self._mask_token)])
            ranker_loss = label_loss(ranked, dialogue.targets)
            masked_loss = label_loss(super().logits(masked, dialogue), dialogue.targets)
            rewards = torch.stack([ranker_loss - reranker_loss.detach(), masked_loss - ranker_loss], 1)
        return reranker_loss[asked] + TRIGGER_WEIGHT * trigger_loss, log_probability[asked], rewards[asked]

    def _reranked(self, states: Tensor, dialogue: Staged, span: Tensor) -> Tensor:
        reading = self.reranker(states, dialogue.roles, dialogue.pairs, span[..., None] * self.explained)
        logits: Tensor = self.reclassifier(reading.context)
        return logits


def _guesses(logits: Tensor) -> Tensor:
    first: int = outputs(DIALOGRE).start
    return logits[:, outputs(DIALOGRE)].topk(_TOP).indices + first


def compare(bench: Bench) -> Figures:
    """Each has two stages, so that the rewards are all that D-REX has over its ablation."""
    ranker, unrewarded = bench.ranker.network, partial(Drex, has_rewards=False)
    supervised = bench.continued("supervised", unrewarded, ranker).network
    trainees: dict[str, Trainee[Joint] | Trainee[Drex]] = {
        "joint": bench.continued("joint", Joint, bench.continued("joint-first", Joint, ranker).network),
        "without_rewards": bench.continued("without_rewards", unrewarded, supervised),
        "drex": bench.continued("drex", Drex, supervised),
    }
    figures = {
        name: bench.scored(name, each.logits) | _trigger_figures(each, bench.test) for name, each in trainees.items()
    }
    return {"ranker": bench.scored("ranker", bench.ranker.logits), **figures}


@torch.no_grad()
def _trigger_figures(trainee: Trainee[Joint] | Trainee[Drex], episodes: Sequence[Episode]) -> Figures:
    """Exact match and token F1 on the labelled triggers, given the gold relation."""
    matches = []
    for episode in episodes:
        states, inputs = trainee.encode(episode.dialogue)
        scene = Scene(episode.dialogue.lines, trainee.tokenizer)
        for place, query in zip(inputs.asked, episode.queries, strict=True):
            for relation, trigger in query.triggers.items():
                if trigger:
                    asked = inputs.pairs[place][None], torch.tensor([PLACES[relation]])
                    [span] = best_span(trainee.network.explain(states, inputs.roles, *asked))
                    matches.append((plain_words(scene.text_of(span.numpy())), plain_words(trigger)))
    return {
        "trigger_exact_match": round(100 * fmean(found == gold for found, gold in matches), 1),
        "trigger_f1": round(100 * fmean(_overlap(Counter(found), Counter(gold)) for found, gold in matches), 1),
    }


def _overlap(found: Counter[str], gold: Counter[str]) -> float:
    return Tally((found & gold).total(), (found - gold).total(), (gold - found).total()).f_score()
