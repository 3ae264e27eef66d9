"""How well the bundled model finds relations that it never saw, and what they cost the built-in ones.

python benchmarks/own.py [dev|test] [--data DIR]
"""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import figures

from personagraph import teach
from personagraph.corpus.evaluation import judge, read_examples, tally
from personagraph.corpus.files import read_corpus
from personagraph.corpus.labelled import examples, for_own
from personagraph.extraction.model import FactModel
from personagraph.relations import RELATIONS

HELD_OUT = Path(__file__).parent / "own"
CORPUS = Path(__file__).parents[1] / "corpus"
UNRELATED = 20
CHAT_TURNS = 1500


def scores(model, turns):
    manifest = model.manifest
    return tally(judge(each, manifest, manifest.min_score) for each in read_examples(model, turns)).percentages()


def cost_of(wider, model, chat):
    """Each turn is read by both models, in alternating order, so that a noisy machine slows them alike."""
    models = model, wider
    models[1].statements("warm-up", chat[0].exchange)
    seconds, changed, found = ([], []), 0, 0
    for number, turn in enumerate(chat):
        said = {}
        for which in (number % 2, 1 - number % 2):
            start = time.perf_counter()
            said[which] = models[which].statements("chat", turn.exchange)
            seconds[which].append(time.perf_counter() - start)
        changed += said[0] != [each for each in said[1] if each.relation in RELATIONS]
        found += sum(each.relation not in RELATIONS and each.score >= model.manifest.min_score for each in said[1])
    return {
        "turns": len(chat),
        "turns_whose_built_in_statements_changed": changed,
        "own_statements": found,
        "extra_time_pct": round(100 * (median(b / a for a, b in zip(*seconds, strict=True)) - 1), 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["dev", "test"], default="test")
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    turns = for_own(examples(read_corpus([HELD_OUT / f"{options.part}.txt"])))
    relations, model = turns[0].own, FactModel()
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        teach(HELD_OUT / f"{options.part}.toml", folder)
        teaching_seconds = time.perf_counter() - start
        taught_model = FactModel(folder)
        taught = scores(taught_model, turns)
    human_written = read_corpus(sorted(CORPUS.glob("msc-*.labels")), options.data)
    chat = list(examples(each for each in human_written if each.is_dev))[:CHAT_TURNS]
    taught_vectors = dict(list(taught_model.taught_vectors.items())[:UNRELATED])
    result = {
        "relations": len(relations),
        "labels": sum(len(turn.labels) for turn in turns),
        "described": scores(model, turns),
        "taught": taught,
        "seconds_to_teach_all": round(teaching_seconds, 1),
        "twenty_described": cost_of(model.with_relations(relations[:UNRELATED]), model, chat),
        "twenty_taught": cost_of(model.with_vectors(taught_vectors), model, chat),
    }
    figures.save(f"own-{options.part}", result)


if __name__ == "__main__":
    main()
