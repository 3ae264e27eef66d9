"""Time personagraph beside PAED's extractor, in one run, on human-written turns that neither has trained on.

    python benchmarks/speed.py [--data DIR]

PAED's extractor is BART-base writing a triplet of about 16 tokens for each turn, which takes as long untrained.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import typer
from figures import save
from timing import median_ms, seconds

from personagraph import Conversation, Extractor, Turn
from personagraph.cli.datasets import DataOption
from personagraph.corpus.msc import msc_turns

CONVERSATIONS = 300
BASELINE_BATCH = 32
BASELINE_BULK_TURNS = 10 * BASELINE_BATCH
BASELINE_SINGLE_TURNS = 30
TRIPLET_TOKENS = 16


def time_baseline(turns: list[Turn]) -> dict[str, float]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("facebook/bart-base")
    bart = AutoModelForSeq2SeqLM.from_pretrained("facebook/bart-base").eval()

    def write_triplets(texts: list[str]) -> None:
        inputs = tokenizer([f"Context : {text}" for text in texts], padding=True, return_tensors="pt")
        length = {"min_new_tokens": TRIPLET_TOKENS, "max_new_tokens": TRIPLET_TOKENS}
        tokenizer.batch_decode(bart.generate(**inputs, **length, num_beams=1, no_repeat_ngram_size=0))

    def spread(count: int) -> list[str]:
        return [turn.text for turn in turns[:: len(turns) // count][:count]]

    write_triplets(spread(2))
    by_length = sorted(spread(BASELINE_BULK_TURNS), key=len)  # the least padding, to be fair to it
    batches = [by_length[start : start + BASELINE_BATCH] for start in range(0, len(by_length), BASELINE_BATCH)]
    return {
        "turns_per_second": round(len(by_length) / seconds(lambda: list(map(write_triplets, batches))), 1),
        "median_ms": median_ms(lambda text=text: write_triplets([text]) for text in spread(BASELINE_SINGLE_TURNS)),
    }


def time_ours(conversations: list[Conversation]) -> dict[str, float]:
    extractor = Extractor()
    count = sum(len(conversation.turns) for conversation in conversations)
    list(extractor.extract_many(conversations[:2]))
    streams = [(extractor.stream(), conversation) for conversation in conversations[:50]]
    return {
        "turns_per_second": round(count / seconds(lambda: list(extractor.extract_many(conversations))), 1),
        "median_ms": median_ms(
            lambda stream=stream, turn=turn: stream.add(turn.speaker, turn.text)
            for stream, conversation in streams
            for turn in conversation.turns
        ),
        "command_turns_per_second": round(count / time_command(conversations), 1),
        "command_seconds_for_one_conversation": round(time_command(conversations[:1]), 2),
    }


def time_command(conversations: list[Conversation]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "chats.jsonl")
        file.write_text("".join(f"{each.model_dump_json()}\n" for each in conversations), "utf-8")
        command = [sys.executable, "-m", "personagraph", "extract", file, "--format", "jsonl"]
        return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def main(data: DataOption = None) -> None:
    # Part 1 of Multi-Session Chat has no labels in the corpus.
    conversations = [Conversation(id=str(n), turns=msc_turns(data, 1, n)) for n in range(1, CONVERSATIONS + 1)]
    turns = [turn for conversation in conversations for turn in conversation.turns]
    ours, baseline = time_ours(conversations), time_baseline(turns)
    figures = {
        "turns": len(turns),
        "words_per_turn": round(statistics.mean(len(turn.text.split()) for turn in turns), 1),
        "personagraph": ours,
        "paed_extractor": baseline,
        "times_the_throughput": round(ours["turns_per_second"] / baseline["turns_per_second"], 1),
        "times_less_delay": round(baseline["median_ms"] / ours["median_ms"], 1),
    }
    save("speed", figures)


if __name__ == "__main__":
    typer.run(main)
