"""Score the installed people model, and time it beside BERT-base with one pair a pass.

    python benchmarks/people.py accuracy [--data DIR] [--teacher DIR]
    python benchmarks/people.py speed [--data DIR]

BERT-base is untrained, which takes as long. It has every core, in bf16 where the machine has that, and no padding.
"""

from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Annotated

import typer
from figures import save
from timing import median_ms, seconds

from personagraph import Conversation, Extractor, Turn
from personagraph.cli.datasets import DataOption
from personagraph.cli.evaluate_people import on_public_set, on_sketches
from personagraph.corpus.dialogues import Dialogue, Pair
from personagraph.datasets import locate
from personagraph.datasets.persona_chat import read_dialogues
from personagraph.extraction.parallel import ordered_map, usable_cores
from personagraph.people.model import people_model
from personagraph.people.scenes import Person
from personagraph.research.dialogue.dialogre import read_dialogre
from personagraph.research.dialogue.evaluation import scorer_of
from personagraph.training.settings import Settings

ROOT = Path(__file__).parents[1]
STRANGERS = 300
TIMED_DIALOGUES = 20
TURN_COUNTS = 10, 300, 2000

app = typer.Typer()


def strangers(data: Path | None) -> list[Conversation]:
    """Crowd workers who have just met, from PersonaChat's test set."""
    dialogues = read_dialogues(locate("convai2", data) / "test_both_original_dialogueNLI.txt")[:STRANGERS]
    return [Conversation(turns=[Turn(speaker=s, text=text) for s, text, _ in each.utterances]) for each in dialogues]


@app.command()
def accuracy(
    data: DataOption = None,
    teacher: Annotated[Path | None, typer.Option(help="Score this folder on DialogRE, and nothing else.")] = None,
) -> None:
    folder = ROOT / "build" / "predictions"
    if teacher:
        figures = on_public_set("dialogre", teacher, data, "test", False, folder / "teacher.jsonl")
        save("people-teacher", {"dialogre": figures, "training": people_model(teacher).manifest.training})
        return
    figures = {
        "dialogre": on_public_set("dialogre", None, data, "test", False, folder / "dialogre.jsonl"),
        "dialogre_names_swapped": on_public_set("dialogre", None, data, "test", True, folder / "swapped.jsonl"),
        "ddrel": on_public_set("ddrel", None, data, "test", False, folder / "ddrel.jsonl"),
    }
    for name in "everyday", "long":
        tallies = on_sketches(sorted(ROOT.glob(f"corpus/inferred/test/{name}-*.txt")), None, None, dev=False)
        figures[name] = {
            kind: each.percentages() | {"facts": each.right + each.wrong} for kind, each in tallies.items()
        }
    results = Extractor(infer=True).extract_many(strangers(data))
    pairs = (({turn.speaker for turn in each.turns}, facts) for each, facts in results)
    related = sum(any(f.inferred and {f.subject, f.object} == pair for f in facts) for pair, facts in pairs)
    figures["strangers"] = {"pairs": STRANGERS, "taken_for_related": related}
    save("people", figures | {"training": people_model(None).manifest.training})


def with_all_pairs(dialogue: Dialogue) -> Dialogue:
    """Every ordered pair of its speakers and listed names."""
    speakers = (Person(speaker) for line in dialogue.lines for speaker in line.speakers)
    people = dict.fromkeys([*speakers, *(Person(names=(name,)) for name in dialogue.names)])
    return replace(dialogue, pairs=tuple(Pair(*two, {}) for two in permutations(people, 2)))


def against_bert(dialogues: list[Dialogue]) -> dict[str, float]:
    from personagraph.research.dialogue.baselines import Baseline

    bert, ours = Baseline(Settings("google-bert/bert-base-uncased"), False).eval(), scorer_of(people_model(None))
    for score in bert.logits, ours:
        score(dialogues[0])
    theirs = seconds(lambda: list(map(bert.logits, dialogues)))
    own = seconds(lambda: list(ordered_map(ours, dialogues, usable_cores())))
    return {
        "pairs_per_dialogue": round(sum(len(each.pairs) for each in dialogues) / len(dialogues), 1),
        "bert_ms_per_dialogue": round(1000 * theirs / len(dialogues)),
        "people_model_ms_per_dialogue": round(1000 * own / len(dialogues), 1),
        "times_faster": round(theirs / own, 1),
    }


def by_length(data: Path | None) -> dict[int, dict[str, float]]:
    """One conversation of each length: whole, with and without inferring, and the last turns of its stream."""
    turns = [turn for each in strangers(data) for turn in each.turns]
    plain, inferring = Extractor(), Extractor(infer=True)
    inferring.extract(Conversation(turns=turns[:50]))
    stream, streamed, figures = inferring.stream(), 0, {}
    for count in TURN_COUNTS:
        whole, last = Conversation(turns=turns[:count]), max(count - 200, 0)
        for turn in turns[streamed:last]:
            stream.add(turn.speaker, turn.text)
        streamed = count
        figures[count] = {
            "turns_per_second": round(count / seconds(lambda whole=whole: inferring.extract(whole))),
            "turns_per_second_without": round(count / seconds(lambda whole=whole: plain.extract(whole))),
            "stream_median_ms": median_ms(lambda t=t: stream.add(t.speaker, t.text) for t in turns[last:count]),
        }
    return figures


@app.command()
def speed(data: DataOption = None) -> None:
    test = [each.dialogue for each in read_dialogre(data, "test")]
    spread = test[:: len(test) // TIMED_DIALOGUES][:TIMED_DIALOGUES]
    figures = {
        "all_pairs": against_bert([whole for each in spread if (whole := with_all_pairs(each)).pairs]),
        "listed_pairs": against_bert(spread),
        "by_turns": by_length(data),
    }
    save("people-speed", figures)


if __name__ == "__main__":
    app()
