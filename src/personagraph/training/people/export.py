"""A trained people network to the files of its folder."""

from pathlib import Path

import torch
from torch import Tensor, nn

from personagraph.extraction.manifest import TOKENIZER_FILE
from personagraph.people.manifest import ENCODER_FILE, PAIRS_FILE, PeopleManifest
from personagraph.people.scenes import ROLE_COUNT
from personagraph.training.onnx_files import quantise, with_fused_attention, write_onnx
from personagraph.training.people.network import PeopleNetwork
from personagraph.training.people.trainee import Trainee


class _ChunkEncoder(nn.Module):
    def __init__(self, network: PeopleNetwork) -> None:
        super().__init__()
        self.network = with_fused_attention(network)

    def forward(self, tokens: Tensor, capitals: Tensor) -> tuple[Tensor, Tensor]:
        states = self.network.encoder.states(tokens[None], torch.arange(tokens.shape[0])[None])[0, 1:-1]
        return states, self.network.name_logits(states, capitals)


class _PairJudge(nn.Module):
    """Its outputs are those of a `Judgement`."""

    def __init__(self, network: PeopleNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, states: Tensor, roles: Tensor, pairs: Tensor) -> tuple[Tensor, ...]:
        labels, gate, trigger = self.network.read(states, roles, torch.cat([pairs, pairs.flip(1)]))
        count = pairs.shape[0]
        return labels[:count], labels[count:], gate[:count], trigger[:count]


def export(trainee: Trainee[PeopleNetwork], folder: Path) -> None:
    """Write an int8 model that is not yet calibrated."""
    network = trainee.network
    folder.mkdir(parents=True, exist_ok=True)
    chunk = {"tokens": (torch.arange(9), {0: "chunk"}), "capitals": (torch.ones(7).bool(), {0: "tokens"})}
    write_onnx(_ChunkEncoder(network), folder / ENCODER_FILE, chunk, ["states", "names"])
    scene = {
        "states": (torch.zeros(7, network.encoder.size), {0: "tokens"}),
        "roles": (torch.ones(3, 7, ROLE_COUNT).bool(), {0: "people", 1: "tokens"}),
        "pairs": (torch.ones(5, 2).long(), {0: "pairs"}),
    }
    write_onnx(_PairJudge(network), folder / PAIRS_FILE, scene, ["labels", "labels_back", "has_trigger", "trigger"])
    # The pairs stay in float: int8 shares its scales across a call, so one pair's result would depend on the others.
    quantise(folder / ENCODER_FILE)
    trainee.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    PeopleManifest().save(folder)
