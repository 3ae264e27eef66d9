"""reproduce paed and its parts, with tiny untrained models on a made-up data set."""

import json
from itertools import product
from math import log
from random import Random

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from torch.distributions import Normal
from transformers import BartConfig, BartModel, GPT2Config, GPT2Model, PreTrainedTokenizerFast
from typer.testing import CliRunner

from personagraph import Extractor as FactExtractor
from personagraph.cli import app
from personagraph.definitions import read_relations
from personagraph.errors import InputError, OptionError
from personagraph.research.fine_tuning import running, train
from personagraph.research.paed import csc, probe
from personagraph.research.paed.decoding import Candidate, decode
from personagraph.research.paed.extractor import Extractor
from personagraph.research.paed.generator import Generator, valid_sample
from personagraph.research.paed.meta_vae import Gaussian, MetaVae, kl_divergence
from personagraph.research.paed.own_relations import completed
from personagraph.research.paed.results import add_run
from personagraph.research.paed.samplers import SAMPLERS, Pool, nearest_relations
from personagraph.research.paed.samples import Sample
from personagraph.research.paed.scoring import multi_triplet_scores
from personagraph.research.paed.settings import Decoding, Plan, Pretrained, Sampler
from personagraph.research.paed.synthesis import synthesize
from personagraph.research.stages import Schedule
from personagraph.research.zero_shot.triplets import Sentence, Triplet

THINGS = "figs rice tea milk".split()
VERBS = {"like_food": "eat", "like_drink": "drink", "like": "love", "own": "keep"}
SAMPLES = [Sample(f"i {verb} {thing}", "i", thing, name) for (name, verb), thing in product(VERBS.items(), THINGS)]


def trained(network, items, folder, epochs, rate=0.01, on_step=lambda *_: None, dev=()):
    train(network, lambda _: items, Schedule(epochs, rate, 16), 0, folder / "weights.pt", on_step, dev)
    return network


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    """A folder with an untrained GPT-2 and BART."""
    folder = tmp_path_factory.mktemp("pretrained")
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    texts = [
        "Relation : . Context Head Entity , Tail Relation like_music like_read",
        "Context",
        "Head",
        " food drink keep ( )",
        *(f" {' '.join(x)}" for x in SAMPLES),
    ]
    tokenizer.train_from_iterator(
        texts, trainers.BpeTrainer(special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    )
    shared = {"vocab_size": tokenizer.get_vocab_size(), "bos_token_id": 0, "eos_token_id": 2}
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    halves = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()}
    torch.manual_seed(0)
    for model in (
        GPT2Model(GPT2Config(n_embd=32, n_layer=1, n_head=2, n_positions=128, **shared)),
        BartModel(BartConfig(d_model=32, max_position_embeddings=128, init_std=0.1, **halves, **shared)),
    ):
        model.save_pretrained(folder / model.config.model_type)
        PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder / model.config.model_type)
    return folder


@pytest.fixture
def untrained(pretrained):
    torch.manual_seed(0)
    return Extractor(Pretrained(str(pretrained / "bart"), dropout=0))


@pytest.fixture(scope="module")
def extractor(pretrained, tmp_path_factory):
    torch.manual_seed(0)
    network = Extractor(Pretrained(str(pretrained / "bart"), dropout=0))
    return trained(network, list(map(network.group, SAMPLES)), tmp_path_factory.mktemp("extractor"), epochs=80)


def test_the_kl_divergence_is_that_of_torch():
    p, q = (Gaussian(*each) for each in torch.randn(2, 2, 20, 8, generator=torch.manual_seed(0)))
    normals = (Normal(each.mean, (each.log_variance / 2).exp()) for each in (p, q))
    torch.testing.assert_close(kl_divergence(p, q), torch.distributions.kl_divergence(*normals).sum(-1))


def test_relations_with_like_utterances_are_neighbours(tmp_path):
    topics = {
        "like_animal": "i love my furry little pet",
        "have_pet": "i have my furry little pet",
        "job": "work starts early at the office",
        "employer": "work ends early at the office",
    }
    samples = [Sample(f"{text} {end}", "", "", name) for name, text in topics.items() for end in ("now", "too")]
    torch.manual_seed(0)
    vae = MetaVae(samples)
    trained(vae, list(map(vae.utterance, samples)), tmp_path, epochs=15, rate=0.005)
    pool = Pool(samples, vae.posteriors(samples))
    expected = {"like_animal": ["have_pet"], "have_pet": ["like_animal"], "job": ["employer"], "employer": ["job"]}
    assert [nearest_relations(pool, 1, Random(seed)) for seed in range(5)] == [expected] * 5


@pytest.mark.parametrize(
    ("sampler", "changed"),
    [
        (Sampler.META_VAE, {"text"}),
        (Sampler.RANDOM, {"text"}),
        (Sampler.RSAN, {"relation"}),
        (Sampler.GENTAXO, {"tail"}),
        (Sampler.SPERT, {"text", "tail", "relation"}),
        (Sampler.NONE, set()),
    ],
)
def test_each_sampler_changes_its_own_parts_of_a_sample(sampler, changed):
    samples = [Sample(f"text {place}", "i", f"tail {place}", f"relation {place}") for place in (0, 1, 3, 7, 15)]
    posteriors = {each: Gaussian(torch.tensor([float(each.text[5:])]), torch.zeros(1)) for each in samples}
    negatives = SAMPLERS[sampler](Pool(samples, posteriors), 3, Random(0))
    pairs = [(sample, negative) for sample in samples for negative in negatives(sample)]
    assert len(pairs) == (15 if changed else 0)
    assert all(sample != negative for sample, negative in pairs)
    assert {part for part in Sample._fields for a, b in pairs if getattr(a, part) != getattr(b, part)} == changed
    if sampler is Sampler.META_VAE:
        assert [each.text for each in negatives(samples[3])] == ["text 3", "text 1", "text 0"]


def test_the_divergence_is_symmetric_and_bounded():
    far = torch.tensor([[1e9, -1e9]], requires_grad=True)
    assert csc.divergence(far, far) == 0
    most = csc.divergence(far, -far)
    most.backward()
    assert most.item() == csc.divergence(-far, far).item() == pytest.approx(1.8 * log(19))
    assert far.grad.isfinite().all()


def test_csc_moves_negatives_apart_and_stays_finite(untrained, tmp_path):
    groups = [untrained.group(each, [each._replace(text="tea tea")]) for each in SAMPLES]
    before, losses = probe.reading(untrained, groups, 0), []
    trained(untrained, groups, tmp_path, epochs=25, on_step=lambda step, steps, loss: losses.append(loss))
    assert before.divergence < 0.5
    assert probe.reading(untrained, groups, 25).divergence > 4
    assert all(-2.65 < loss < 10 for loss in losses)


def test_a_groups_loss_does_not_depend_on_its_batch(untrained):
    groups = [
        untrained.group(each, [each._replace(text="tea " * length) for length in (9 - number, number + 1)])
        for number, each in enumerate(SAMPLES[:4])
    ]
    groups[0] = untrained.group(SAMPLES[0]._replace(text="i eat " * 5), [SAMPLES[5], SAMPLES[9]])
    alone = [untrained(untrained.batch([group])).item() for group in groups]
    assert untrained(untrained.batch(groups)).item() == pytest.approx(sum(alone) / 4, abs=1e-5)


def test_greedy_decoding_tells_apart_labels_that_begin_alike(extractor):
    found = decode(extractor, [each.text for each in SAMPLES], list(VERBS), Decoding.GREEDY)
    assert [candidate[:3] for [candidate] in found] == [each[1:] for each in SAMPLES]


@pytest.mark.parametrize("decoding", Decoding)
def test_only_the_given_relations_are_predicted(extractor, decoding):
    found = decode(extractor, ["i eat figs", "i keep tea"], ["like_drink", "like"], decoding)
    assert all(candidates and {each.relation for each in candidates} <= {"like_drink", "like"} for candidates in found)


def test_triplet_search_branches_and_scores_as_a_pass_without_the_cache_does(extractor):
    texts = ["i love rice i love rice i love rice", "i drink tea"]
    found = decode(extractor, texts, ["own"], Decoding.SEARCH)[1]
    assert 4 < len(found) <= 16
    assert found[0][:2] == ("i", "tea")
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    second = next(each for each in found[1:] if each.head == "i" and each.tail in THINGS)
    with running(extractor) as copy:
        block = copy.batch([copy.group(Sample(texts[1], *second[:3]))]).positives
        states = copy.model(block.sources, block.mask, decoder_input_ids=block.scripts.ids).last_hidden_state[0]
        scores = (states[block.scripts.places] @ copy.output_matrix().T).float().log_softmax(-1)
    head, tail = (scores[place, block.scripts.targets[place]].item() for place in (0, 3))
    assert second.score == pytest.approx((head + tail) / 3, abs=0.05)


def test_multi_triplet_scores_count_candidates_above_the_threshold():
    sentence = Sentence(("i", "eat", "figs", "rice"), (Triplet((0,), (2,), "own"), Triplet((0,), (3,), "own")))
    found = [Candidate("i", "figs", "own", -0.1), Candidate("i", "rice", "own", -1.0)]
    expected = {"multi_precision": 100, "multi_recall": 50, "multi_f1": 66.7}
    assert multi_triplet_scores([(sentence, found)]) == expected


def test_a_valid_sample_follows_the_template_and_has_its_entities():
    template = "i keep two cats Head Entity : i , Tail Entity : {} ."
    assert valid_sample(template.format("two cats"), "own") == Sample("i keep two cats", "i", "two cats", "own")
    for written in (template.format("cat"), template.format("dogs"), template.format(""), "i keep two cats ."):
        assert valid_sample(written, "own") is None


def test_synthesis_gives_up_on_a_generator_that_writes_nothing_valid(pretrained, tmp_path):
    generator, reports = Generator(Pretrained(str(pretrained / "gpt2"))), []
    assert synthesize(lambda: generator, ["own"], 2, 0, tmp_path, reports.append) == []
    assert reports == ["own: 0 of 2 samples"]


def test_an_interrupted_stage_resumes_and_keeps_the_epoch_that_is_best_on_dev(untrained, tmp_path, monkeypatch):
    monkeypatch.setattr("personagraph.training.loop.SECONDS_BETWEEN_CHECKPOINTS", 0)
    items, dev = [untrained.group(SAMPLES[0])], [untrained.group(Sample("i eat figs", *["milk " * 9] * 2, "own"))]
    losses = {}

    def on_step(step, steps, loss):
        assert step not in losses
        with running(untrained) as copy:
            losses[step] = copy(copy.batch(dev)).item()
        if step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(untrained, items, tmp_path, epochs=6, on_step=on_step, dev=dev)
    with running(trained(untrained, items, tmp_path, epochs=6, on_step=on_step, dev=dev)) as copy:
        assert copy(copy.batch(dev)).item() == min(losses.values()) < losses[6]
    assert [file.name for file in tmp_path.iterdir()] == ["weights.pt"]


def test_a_model_or_a_text_that_cannot_be_used_is_refused(pretrained, untrained):
    with pytest.raises(OptionError, match="must be a gpt2 model"):
        Generator(Pretrained(str(pretrained / "bart")))
    with pytest.raises(OptionError, match="none to train"):
        Extractor(Pretrained(str(pretrained / "bart"), frozen_layers=1))
    with pytest.raises(InputError, match="over the limit"):
        untrained.source("tea " * 100)


def test_means_are_over_the_folds_that_have_every_method(tmp_path):
    for fold, sampler, accuracy in [(0, "meta-vae", 30), (0, "none", 20), (1, "meta-vae", 90), (0, "rsan", 5)]:
        run = {"dataset": "personaext", "unseen": 10, "fold": fold, "sampler": sampler, "samples": 250}
        results = add_run(tmp_path / "results.json", Plan(), run | {"accuracy": accuracy})
    assert results["personaext"] == {"paed": 30, "relationprompt": 20}
    results = add_run(tmp_path / "results.json", Plan(), run | {"fold": 1, "sampler": "none", "accuracy": 40})
    assert results["personaext"] == {"paed": 60, "relationprompt": 30}
    assert results["samplers"] == {"meta-vae": 30, "none": 20, "rsan": 5}
    assert results["folds"]["samplers"] == ["personaext-10-0"]
    with pytest.raises(OptionError, match="other settings"):
        add_run(tmp_path / "results.json", Plan(seed=1), run | {"accuracy": 1})


def test_the_command_runs_every_stage_and_keeps_them(pretrained, tmp_path):
    def row(sample, tails=(2,)):
        triplet = {"tokens": sample.text.split(), "head": [0], "label": sample.relation}
        return json.dumps({"triplets": [triplet | {"tail": [tail]} for tail in tails]})

    (data := tmp_path / "personaext").mkdir()
    dev, test = ([each._replace(relation=name) for each in SAMPLES[:4]] for name in ("like_music", "like_read"))
    rows = [*map(row, SAMPLES[:8] * 30 + dev + test), row(test[0], tails=(1, 2))]
    (data / "rows.jsonl").write_text("\n".join(rows))
    (data / "folds.json").write_text(json.dumps({"unseen_1_seed_0": {"dev": ["like_music"], "test": ["like_read"]}}))
    options = f"""reproduce paed --data {tmp_path} -o {tmp_path / "out"} --unseen 1 --fold 0 --samples 4 --dropout 0
        --generator {pretrained / "gpt2"} --generator-epochs 1 --generator-batch 4 --generator-rate 0.02
        --extractor {pretrained / "bart"} --extractor-epochs 2 --extractor-batch 4 --extractor-rate 0.01
        --synthetic-epochs 1 --synthetic-rate 0.0001 --vae-epochs 1"""

    def reproduce(more):
        result = CliRunner().invoke(app, f"{options} {more}".split(), catch_exceptions=False)
        return json.loads(result.stdout), result.stderr

    first, first_log = reproduce("--decoding search --decoding top-k --size 2")
    assert first["personaext"] == {"paed": 100, "relationprompt": 100}
    assert first["decoding"].keys() == {"greedy", "search", "top-k"}
    assert first["sizes"].keys() == {"2", "4"}
    assert first["personaext_multi_recall"]["paed"] == 50
    assert [run["synthetic"] for run in first["runs"]] == [4, 8, 8]
    fold = tmp_path / "out" / "personaext-1-0"
    assert {file.name for file in fold.glob("*.png")} == {"pca.png", "divergence.png", "sizes.png"}

    second, second_log = reproduce("--sampler spert")
    assert second == json.loads((tmp_path / "out" / "results.json").read_text())
    assert second["samplers"].keys() == {"meta-vae", "none", "spert"}
    assert second["runs"][:3] == first["runs"]
    assert "step 60 of 60" in first_log
    assert "step 60 of 60" not in second_log


def test_a_generator_learns_from_a_corpus_and_writes_examples_where_there_are_none(pretrained, tmp_path):
    said = {"food": ("eat", "figs"), "drink": ("drink", "tea"), "keep": ("keep", "rice")}
    definitions = "".join(f"@ {name}: {name}\n" for name in said)
    turns = "".join(f"\nAna: i {verb} {thing}\n> Ana | {name} | {thing}\n" for name, (verb, thing) in said.items())
    (tmp_path / "corpus.txt").write_text(definitions + turns * 32)
    generator, model = tmp_path / "generator", tmp_path / "model"
    training = f"""reproduce generator {tmp_path / "corpus.txt"} -o {generator} --stages {tmp_path / "stages"}
        --pretrained {pretrained / "gpt2"} --epochs 60 --learning-rate 0.01 --frozen-layers 0"""
    assert CliRunner().invoke(app, training.split(), catch_exceptions=False).exit_code == 0

    given = read_relations({"food": "food", "drink": "drink", "keep": {"description": "keep", "examples": "[milk]"}})
    food, drink, keep = completed(given, generator, lambda _: None)
    assert (food.examples[0], drink.examples[0], keep) == ("i eat [figs]", "i drink [tea]", given[2])

    teaching = f"teach --relation food=food --generator {generator} -o {model}"
    assert "no examples" not in CliRunner().invoke(app, teaching.split(), catch_exceptions=False).stdout
    assert [each.object for each in FactExtractor(model=model, only=["food"]).extract("Bo: i eat figs")] == ["figs"]


def test_a_generator_is_never_fetched_by_name(tmp_path):
    with pytest.raises(OptionError, match="reproduce generator"):
        completed(read_relations({"food": "food"}), tmp_path / "gpt2", print)
