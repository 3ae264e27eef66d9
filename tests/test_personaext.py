"""reproduce personaext and its parts, with a tiny encoder on made-up dialogues."""

import json
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from personagraph.cli import app
from personagraph.corpus.files import read_corpus
from personagraph.corpus.labelled import Label
from personagraph.datasets import DATASETS
from personagraph.datasets.persona_chat import Attribute, Dialogue, Line, convai2, read_dialogues
from personagraph.errors import InputError
from personagraph.research.fine_tuning import train
from personagraph.research.personaext.assignment import assigned, candidate_pairs
from personagraph.research.personaext.corpus import write_corpus
from personagraph.research.personaext.corrections import needs_correction, read_corrections, voted
from personagraph.research.personaext.entailment import EntailmentModel
from personagraph.research.personaext.judging import judged
from personagraph.research.personaext.pairs import Pair
from personagraph.research.personaext.stemming import grounded, words_for
from personagraph.research.stages import Schedule

CAT, NURSE = Attribute("i", "have_pet", "1 cat"), Attribute("i", "has_profession", "nurse")
JOBS = "nurse baker pilot chef judge farmer".split()
DIALOGUE = """partner's persona: i am a nurse.\t['i', 'has_profession', 'night nurse']
your persona: i am a pilot.\t['i', 'other', 'pilot']
1\thello i am a nurse
2\thello and i am a pilot\t['i', 'own', 'pilot']
3\ti am a pilot
4\twhat now ?
"""


def sheet(file, *rows):
    file.write_text("".join("\t".join(row) + "\n" for row in rows))
    return file


def test_triplets_pass_from_the_speakers_personas_and_labelled_utterances():
    personas = [Line("A", "I have 1 cat.", (CAT,))]
    utterances = [Line("A", "my cat"), Line("B", "your cat"), Line("A", "a nurse", (NURSE,)), Line("A", "on the ward")]
    dialogue = Dialogue(personas, utterances)
    assert "your cat" not in {pair.utterance for pair in candidate_pairs([dialogue])}
    entailing = {Pair("i have 1 cat", "my cat"), Pair("a nurse", "on the ward"), Pair("my cat", "on the ward")}
    assert [line.triplets for line in assigned(dialogue, entailing).utterances] == [(CAT,), (), (NURSE,), (NURSE,)]


@pytest.mark.parametrize(
    ("text", "triplet", "expected"),
    [
        ("i usually play with my cat", CAT, ("i", "cat")),
        ("i have 1 job and one cat", CAT, ("i", "one cat")),
        ("i usually play with my cat", ("i", "dislike", "dogs"), None),
        ("I love to Dance!", ("i", "like_activity", "dancing"), ("i", "Dance")),
        ("i go to work", ("i", "like_goto", "to the beach"), None),
        ("my father drove taxis", ("my father", "has_profession", "taxi driver"), ("my father", "taxis")),
        ("my aunt drove taxis", ("my father", "has_profession", "taxi driver"), None),
        ("my mind is blank", ("i", "other", "<blank>"), None),
    ],
)
def test_what_the_utterance_does_not_say_is_removed(text, triplet, expected):
    found = grounded(Line("A", text, (Attribute(*triplet),))).triplets
    assert [(each.subject, each.object) for each in found] == ([expected] if expected else [])


@given(*[st.lists(st.sampled_from("my the cat Cats 2 two , | dog's".split())).map(" ".join)] * 2)
def test_what_is_kept_is_copied_from_the_utterance(phrase, text):
    found = words_for(phrase, text)
    assert found is None or (f" {found} " in f" {text} " and "|" not in found)


def test_the_entailment_model_learns_and_answers_in_order(encoder, tmp_path):
    pairs = [Pair("i am a nurse", f"{'hello ' * count}{job}") for count in (5, 0, 2) for job in ("nurse", "chef")]
    torch.manual_seed(0)
    model, entail = EntailmentModel(str(encoder)), [True, False] * 3
    items = list(map(model.encode, pairs, entail))
    train(model, lambda _: items, Schedule(40, 0.01, 6), 0, tmp_path / "weights.pt", lambda *_: None)
    assert model.entails(pairs) == entail


def test_negations_and_vague_relations_need_correcting():
    lines = [Line("A", "i don't keep cats", (CAT,)), Line("A", "a cat", (CAT._replace(relation="have"),))]
    assert all(map(needs_correction, lines))
    assert not needs_correction(Line("A", "i know a cat", (CAT,)))


def test_a_correction_stands_if_either_judge_prefers_it(tmp_path):
    header = "sentence", "subject", "relation", "object"
    corrections = read_corrections(sheet(tmp_path / "new.tsv", header, *((text, *CAT) for text in "abcd")))
    rows = [("sentence", "first", "second"), ("a", "new", "new"), ("b", "new", "new"), ("c", "new", "old")]
    kept, figures = voted(corrections, sheet(tmp_path / "votes.tsv", *rows, ("D.", "old", "old")))
    assert kept == dict.fromkeys("abc", (CAT,))
    assert figures == {"supported_by_both": 50, "supported_by_either": 75, "kappa": 0.5}
    with pytest.raises(InputError, match="no vote on 1"):
        voted(corrections, sheet(tmp_path / "votes.tsv", *rows))
    with pytest.raises(InputError, match=r"votes\.tsv:5: second must be one of"):
        voted(corrections, sheet(tmp_path / "votes.tsv", *rows, ("d", "old", "yes")))


def test_each_strategy_gets_the_mean_of_its_rows_over_the_judges(tmp_path):
    header = "sentence subject relation object object_consistent object_specific relation_consistent relation_specific"
    cat, nurse = ("a", *CAT), ("b", *NURSE)
    files = [
        sheet(tmp_path / scores, header.split(), (*cat, *"1111"), (*nurse, *scores)) for scores in ("0011", "0001")
    ]
    figures = judged({"intersection": [cat], "union": [cat, nurse]}, files)
    assert list(figures["intersection"].values()) == [1, 1, 1, 1]
    assert list(figures["union"].values()) == [0.5, 0.5, 0.75, 1]
    assert figures["kappa"] == 0.714


def test_the_corpus_has_built_in_relations_and_counts_the_rest(tmp_path):
    triplets = NURSE._replace(relation="previous_profession"), NURSE._replace(relation="other")
    assert write_corpus(tmp_path / "c.txt", [Dialogue([], [Line("B", "a nurse once", triplets)])]) == {"other": 1}
    assert read_corpus([tmp_path / "c.txt"])[0].labels == [[Label("B", "has_profession", "nurse", "past")]]


@pytest.mark.parametrize("line", ["hello", "5\thello\t['i', 'own']", "5\thello\tcat", "5\thello\t['i"])
def test_a_faulty_line_is_named(tmp_path, line):
    (file := tmp_path / "dialogues.txt").write_text(DIALOGUE + line)
    with pytest.raises(InputError, match=r"dialogues\.txt:7: expected"):
        read_dialogues(file)


def test_convai2_is_read_whole(shared):
    dialogues = convai2(shared / "data")
    assert (len(dialogues), sum(len(each.utterances) for each in dialogues)) == (1968, 30626)


def test_the_command_writes_a_corpus_and_takes_corrections(encoder, tmp_path):
    sentences = product(["i am a", "hello i am a", "and i am a"], JOBS)
    table = [",ground_head,ground_reln,ground_tail,ground_sentence"]
    table += [f"0,i,has_profession,{job},{opening} {job} here" for opening, job in sentences]
    for name, text in {"dialogue-nli": "\r".join(table), "convai2": DIALOGUE}.items():
        (tmp_path / name).mkdir()
        for file in DATASETS[name].files:
            (tmp_path / name / file.name).write_text(text)
    out = tmp_path / "out"

    def reproduce(*more):
        options = f"reproduce personaext --data {tmp_path} -o {out} --encoder {encoder} --pairs 300".split()
        options += ["--learning-rate", "0.01"]
        result = CliRunner().invoke(app, [*options, *map(str, more)], catch_exceptions=False)
        return json.loads(result.stdout), result.stderr

    def labels(strategy):
        return [list(map(str, each)) for each in read_corpus([out / f"{strategy}.txt"])[0].labels]

    figures, log = reproduce()
    assert "step" in log
    assert labels("union") == [["A | has_profession | nurse"], [], [], []]
    assert figures["union"]["stemmed"] == {"coverage": 50, "triplets": 4}
    assert figures["union"]["not_in_corpus"] == {"other": 2}
    # So short a training leaves the entailment model saying no, and TF-IDF alone is not enough.
    assert figures["classifiers"]["entailment"]["recall"] == 0
    assert labels("intersection") == [[], [], [], []]

    [corrections] = out.glob("to-correct-*.tsv")
    corrections.write_text(corrections.read_text().replace("other", "has_profession"))
    figures, log = reproduce("--corrections", corrections)
    assert "step " not in log
    assert labels("union")[1] == ["B | has_profession | pilot"]
    assert figures["corrections"] == {"used": 1, "unused": 0}
    assert "has_profession" in corrections.read_text()
