"""The persona attribute generator (section 4.2), which writes samples of a relation from its name."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from personagraph.research.batching import Tokens, filled
from personagraph.research.paed.language_model import ROW_STEP, LanguageModel, Script, Scripts
from personagraph.research.paed.samples import Sample
from personagraph.research.paed.settings import TOP_K, Pretrained

_MOST_TOKENS = 128
_WRITTEN = re.compile(r"(?P<text>.+?) Head Entity : (?P<head>.+?) , Tail Entity : (?P<tail>.+) \.")


class Generator(LanguageModel):
    def __init__(self, pretrained: Pretrained) -> None:
        dropouts = dict.fromkeys(("embd_pdrop", "attn_pdrop", "resid_pdrop"), pretrained.dropout)
        # GPT-2's own activation, as one kernel.
        super().__init__(pretrained, "gpt2", activation_function="gelu_pytorch_tanh", **dropouts)

    def script(self, sample: Sample) -> Script:
        written = self.encode(f" {sample.text} Head Entity : {sample.head} , Tail Entity : {sample.tail} .")
        return Script.of([(self._prompt(sample.relation), (*written, self.model.config.eos_token_id))])

    def collate(self, items: Sequence[Script]) -> Scripts:
        return Scripts.of(items)

    def forward(self, scripts: Scripts) -> Tensor:
        return self.next_token_loss(self.model(scripts.ids, use_cache=False).last_hidden_state, scripts)

    def write(self, relation: str, tries: int, seed: int) -> list[Sample]:
        """The valid samples among `tries`, in the order of the tries, so that the first are not the shortest."""
        chance = torch.Generator(self.device).manual_seed(seed)
        matrix, prompt = self.output_matrix(), self._prompt(relation)
        written: list[list[int]] = [[] for _ in range(tries)]
        unfinished = list(range(tries))
        unread, rows, cache = torch.tensor([prompt], device=self.device), [0] * tries, None
        for _ in range(_MOST_TOKENS - len(prompt)):
            output = self.model(unread, cache=cache, use_cache=True)
            cache, kept = output.cache, torch.tensor(filled(rows, ROW_STEP), device=self.device)
            cache.reorder_cache(kept)
            best = functional.linear(output.last_hidden_state[kept, -1], matrix).float().topk(min(TOP_K, len(matrix)))
            unread = best.indices.gather(1, torch.multinomial(best.values.softmax(-1), 1, generator=chance))
            tokens = unread.flatten().tolist()
            rows = [row for row in range(len(unfinished)) if tokens[row] != self.model.config.eos_token_id]
            unfinished = [unfinished[row] for row in rows]
            for number, row in zip(unfinished, rows, strict=True):
                written[number].append(tokens[row])
            if not unfinished:
                break
        ended = (ids for number, ids in enumerate(written) if number not in unfinished)
        return [sample for ids in ended if (sample := valid_sample(self.decode(ids), relation))]

    def _prompt(self, relation: str) -> Tokens:
        return self.encode(f"Relation : {relation} . Context :")


def valid_sample(written: str, relation: str) -> Sample | None:
    """A sample is valid if it follows the template, and both entities are words of its text."""
    found = _WRITTEN.fullmatch(written)
    if found and all(f" {found[entity]} " in f" {found['text']} " for entity in ("head", "tail")):
        return Sample(found["text"], found["head"], found["tail"], relation)
    return None
