"""The bundled model's floors."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from personagraph.corpus.evaluation import agrees, judge, read_examples, tally
from personagraph.corpus.files import read_corpus
from personagraph.corpus.labelled import examples, for_built_in
from personagraph.extraction.model import BUNDLED_MODEL, FactModel

CORPUS = Path(__file__).parents[1] / "corpus"


def test_acceptance_cases(run, shared):
    cases = shared / "cases" / "cases.jsonl"
    facts = run("extract", cases, "--format", "jsonl").stdout
    score = [sys.executable, shared / "cases" / "score.py", cases]
    figures = json.loads(subprocess.check_output(score, input=facts, text=True).splitlines()[-1])
    assert figures["precision"] >= 85
    assert figures["recall"] >= 78
    assert figures["harmful_pct"] <= 8


def test_dev_figures_match_the_float_model_and_scores_are_calibrated(shared):
    """Run on this processor, so that it also shows whether int8 saturates here."""
    model = FactModel()
    manifest = model.manifest
    conversations = read_corpus([CORPUS, CORPUS / "plain", CORPUS / "own"], shared / "data")
    dev = for_built_in(examples(each for each in conversations if each.is_dev))
    readings = list(read_examples(model, dev))
    f1 = 100 * tally(judge(each, manifest, manifest.min_score) for each in readings).f_score()
    assert f1 > manifest.training["dev_in_float"]["built-in"]["f1"] - 1
    scores, right = np.transpose(
        [
            (manifest.calibration.score(confidence), any(agrees(guess, label) for label in example.labels))
            for example, guesses in readings
            for guess, confidence in guesses
        ]
    )
    for centre in (0.4, 0.6, 0.8, 0.95):
        near = abs(scores - centre) <= 0.05
        assert abs(right[near].mean() - scores[near].mean()) < 0.08


def test_the_bundled_model_is_small():
    assert sum(file.stat().st_size for file in BUNDLED_MODEL.iterdir()) < 50e6
