"""train, evaluate and model folders, with a tiny encoder."""

import json
import shutil

import pytest
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from tokenizers.pre_tokenizers import WhitespaceSplit
from tokenizers.processors import BertProcessing

from personagraph import Extractor, InputError, ModelError, OptionError
from personagraph.corpus.files import read_corpus
from personagraph.corpus.labelled import examples
from personagraph.extraction.model import BUNDLED_MODEL
from personagraph.extraction.windows import WindowMaker
from personagraph.relations import RELATIONS
from personagraph.training import recipe
from personagraph.training.distillation import Teacher
from personagraph.training.matcher import with_examples
from personagraph.training.material import Material
from personagraph.training.settings import Settings

JOBS = "nurse baker pilot chef judge farmer tailor dentist welder plumber".split()
TOWNS = "leeds oslo paris lima rome cairo delhi perth tokyo boston".split()


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    file = tmp_path_factory.mktemp("corpus") / "jobs.txt"
    conversations = [
        f"Ana: I am a {job} and live in {town}\n> Ana | has_profession | {job}\n> Ana | place_origin | {town}\n"
        for job in JOBS
        for town in TOWNS
    ]
    file.write_text("\n".join(conversations))
    return file


@pytest.fixture(scope="module")
def model(run, tmp_path_factory, encoder, corpus):
    folder = tmp_path_factory.mktemp("trained") / "model"
    run("train", corpus, "-o", folder, "--encoder", encoder, "--epochs", "300", "--learning-rate", "0.002")
    return folder


def test_a_trained_model_gives_what_its_corpus_taught(run, model):
    output = run(
        "extract", "-", "--model", model, "--format", "jsonl", input="Tom: I am a chef and live in oslo"
    ).stdout
    facts = [(fact["subject"], fact["relation"], fact["object"]) for fact in json.loads(output)["facts"]]
    assert facts == [("Tom", "has_profession", "chef"), ("Tom", "place_origin", "oslo")]


def test_a_model_folder_is_versioned_and_holds_only_the_model(model):
    names = {"model.json", "lower.onnx", "upper.onnx", "relations.npy", "tokenizer.json"}
    assert {file.name for file in model.iterdir()} == names
    manifest = json.loads((model / "model.json").read_text())
    assert manifest["format_version"] == 3
    assert (
        manifest["training"]["dev"]["built-in"]["f1"] == manifest["training"]["dev_in_float"]["built-in"]["f1"] == 100
    )
    assert not any(b".py" in file.read_bytes() for file in model.glob("*.onnx"))
    assert manifest["min_gate"] == 0  # so few dev turns cannot show what a gate would lose


def test_evaluate_counts_and_lists_errors(run, model, tmp_path):
    file = tmp_path / "test.txt"
    file.write_text("Ana: I am a chef and live in oslo\n> Ana | has_profession | chef\n> Ana | like_goto | oslo\n")
    *errors, figures = run("evaluate", file, "--model", model, "--errors", "--json").stdout.splitlines()
    assert errors[2:4] == ["  wrong: Ana | place_origin | oslo", "  missed: Ana | like_goto | oslo"]
    assert json.loads(figures)["built-in"] == {"precision": 50, "recall": 50, "f1": 50}
    table = [row.split() for row in run("evaluate", file, "--model", model).stdout.splitlines()]
    assert ["has_profession", "1", "100.0", "100.0", "100.0"] in table


def test_an_interrupted_run_resumes_to_the_same_weights(encoder, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("personagraph.training.loop.SECONDS_BETWEEN_CHECKPOINTS", 0)
    material = Material(read_corpus([corpus]))

    def train_until(last_step, checkpoint, epochs=8):
        steps = []

        def on_step(step, total, loss):
            steps.append(step)
            if step == last_step:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            recipe.train(material, tmp_path / "out", Settings(str(encoder), epochs), checkpoint, on_step)
        return steps, torch.load(checkpoint)["network"]

    _, unbroken = train_until(6, tmp_path / "unbroken.pt")
    train_until(3, tmp_path / "broken.pt")
    steps, resumed = train_until(6, tmp_path / "broken.pt")
    assert steps == [4, 5, 6]
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)
    assert not (tmp_path / "out").exists()
    with pytest.raises(OptionError, match="another run"):
        train_until(6, tmp_path / "broken.pt", epochs=9)


def test_training_further_starts_from_a_checkpoint_and_rehearses(encoder, corpus, tmp_path):
    conversations, totals = read_corpus([corpus]), []

    def stop_at_the_end(step, total, loss):
        if step == total:
            totals.append(total)
            raise KeyboardInterrupt

    def weights_after(name, new, rehearsed, **options):
        settings = Settings(str(encoder), epochs=1, batch_tokens=1, **options)
        with pytest.raises(KeyboardInterrupt):
            recipe.train(Material(new, rehearsed), tmp_path / "out", settings, tmp_path / name, stop_at_the_end)
        return torch.load(tmp_path / name)["network"]

    first = weights_after("first.pt", conversations, [])
    new = [each for each in conversations if not each.is_dev][:2]
    further = weights_after(
        "further.pt", new, conversations, start_from=tmp_path / "first.pt", learning_rate=0, rehearsal=3
    )
    weights = [name for name in first if ".centre." not in name]  # those are running means, which need no rate
    torch.testing.assert_close([further[name] for name in weights], [first[name] for name in weights])
    assert totals[1] == 2 + 3 * 2
    with pytest.raises(OptionError, match="not a checkpoint"):
        weights_after("other.pt", new, conversations, start_from=BUNDLED_MODEL / "model.json")


def test_a_pupil_learns_from_its_teacher_what_no_label_shows(run, encoder, tmp_path):
    labelled, unlabelled, pupil = tmp_path / "labelled.txt", tmp_path / "unlabelled.txt", tmp_path / "pupil"
    labelled.write_text("".join(f"Ana: I am a {job}\n> Ana | has_profession | {job}\n\n" for job in JOBS * 2))
    unlabelled.write_text("".join(f"Ana: I live in {town}\n\n" for town in TOWNS * 2))
    options = "--encoder", encoder, "--epochs", "300", "--learning-rate", "0.002"
    run("train", labelled, "-o", pupil, "--teacher", BUNDLED_MODEL, "--unlabelled", unlabelled, *options)
    [fact] = Extractor(model=pupil).extract("Tom: I live in oslo")
    assert (fact.subject, fact.relation, fact.object) == ("Tom", "live_in_citystatecountry", "oslo")


def test_advice_reaches_the_same_words_through_another_tokenizer(tmp_path):
    file = tmp_path / "chat.txt"
    file.write_text("Tom: What's new?\nAna: I'm a nurse (at last!) in Oslo.\n> Ana | has_profession | nurse\n")
    by_spaces = Tokenizer(WordLevel({"?": 0}, "?"))
    by_spaces.pre_tokenizer, by_spaces.post_processor = WhitespaceSplit(), BertProcessing(("?", 0), ("?", 0))
    windows, (_, turn) = WindowMaker(by_spaces), examples(read_corpus([file]))
    teacher, [window] = Teacher(BUNDLED_MODEL, windows), windows.windows(turn.exchange)
    for labelled, unlabelled, share in ([turn], [], 0.5), ([], [turn], 1):
        [advice] = teacher.advise(labelled, unlabelled)[turn.exchange]
        assert advice.sum(1) == pytest.approx(share, abs=0.01)
        best = {window.text(range(slot, slot + 1)): column for slot, column in enumerate(advice.argmax(1)) if column}
        assert best["nurse"] == 1 + list(RELATIONS).index("has_profession")
        assert set(best) <= {"nurse", "Oslo."}


def test_training_scores_a_taught_relation_as_extraction_does():
    torch.manual_seed(0)
    features, vectors, described = torch.randn(6, 4), torch.randn(6, 4), torch.randn(2, 4)
    windows, in_object = torch.tensor([1, 1, 1, 2, 2, 3]), torch.zeros(6, 2, dtype=torch.bool)
    in_object[[0, 1, 3], 0] = in_object[5, 1] = True
    logits, has_examples = with_examples(features, vectors, windows, features @ described.T, in_object)
    taught = (2 * described[0] + vectors[:2].mean(0) + vectors[3]) / 4
    torch.testing.assert_close(logits[5], torch.stack([taught, described[1]]) @ features[5])
    torch.testing.assert_close(logits[0, 0], (2 * described[0] + vectors[3]) / 3 @ features[0])
    assert has_examples.tolist() == [[True, True]] * 5 + [[True, False]]


def test_unlabelled_conversations_need_a_teacher_and_no_labels(corpus):
    conversations = read_corpus([corpus])
    with pytest.raises(OptionError, match="--teacher"):
        Material(conversations, unlabelled=conversations)
    with pytest.raises(InputError, match=r"jobs\.txt:1: .*has labels"):
        Material(conversations, unlabelled=conversations, teacher=BUNDLED_MODEL)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("> Ana | has_job | nurse", "unknown relation 'has_job'"),
        ("> Ana | has_profession | vet", "'vet' is not in this turn"),
        ("> Ana | has_profession | nurse | soon", "at most past"),
        ("no speaker here", "expected 'Speaker: text'"),
    ],
)
def test_a_corpus_fault_is_named_by_its_line(tmp_path, line, cause):
    file = tmp_path / "bad.txt"
    file.write_text(f"Ana: I'm a nurse.\n{line}\n")
    with pytest.raises(InputError, match=f"bad.txt:2: .*{cause}"):
        read_corpus([file])


@pytest.mark.parametrize(
    ("reference", "speaker", "value"),
    [("msc 2/1", "A", "I"), ("convai2 test/1", "B", "well"), ("laps recipe/1", "user", "test")],
)
def test_labels_are_joined_to_public_text(shared, tmp_path, reference, speaker, value):
    file = tmp_path / "public.labels"
    file.write_text(f"= {reference}\n1 > {speaker} | name | {value}\n")
    [conversation] = read_corpus([file], shared / "data")
    assert conversation.human_written
    assert [len(labels) for labels in conversation.labels[:3]] == [0, 1, 0]
    assert value in conversation.turns[1].text


@pytest.mark.parametrize(("reference", "cause"), [("msc 5/1", "expected msc 1 to 4"), ("laps movie/291", "only 290")])
def test_a_reference_to_no_conversation_is_refused(shared, tmp_path, reference, cause):
    file = tmp_path / "public.labels"
    file.write_text(f"= {reference}\n")
    with pytest.raises(InputError, match=f"public.labels:1: .*{cause}"):
        read_corpus([file], shared / "data")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.json", None, "not a model folder"),
        ("model.json", '{"format_version": 4}', "format 4.*Upgrade"),
        ("model.json", '{"format_version": 1}', "format 1.*Train it again"),
        ("model.json", "{", "damaged"),
        ("lower.onnx", "cut short", "damaged"),
        ("upper.onnx", "cut short", "damaged"),
        ("tokenizer.json", None, "incomplete"),
    ],
)
def test_a_bad_model_folder_is_explained(tmp_path, name, content, cause):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(ModelError, match=cause):
        Extractor(model=folder).extract("Ana: I'm a nurse.")
