"""PAED's extractor: BART-base writing a triplet of about 16 tokens for each turn, which takes as long untrained.

python benchmarks/paed_extractor.py TURN
"""

import sys
from collections.abc import Callable
from functools import partial

from timing import median_ms, seconds

BATCH_SIZES = 16, 32, 64, 128
BULK_TURNS = 256
SINGLE_TURNS = 30
TRIPLET_TOKENS = 16


def load() -> Callable[[list[str]], list[str]]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("facebook/bart-base")
    bart = AutoModelForSeq2SeqLM.from_pretrained("facebook/bart-base").eval()

    def write_triplets(texts: list[str]) -> list[str]:
        inputs = tokenizer([f"Context : {text}" for text in texts], padding=True, return_tensors="pt")
        length = {"min_new_tokens": TRIPLET_TOKENS, "max_new_tokens": TRIPLET_TOKENS}
        return tokenizer.batch_decode(bart.generate(**inputs, **length, num_beams=1, no_repeat_ngram_size=0))

    return write_triplets


def timed(texts: list[str]) -> dict[str, float]:
    """Its throughput at its best batch size, and its delay, on turns spread over `texts`."""
    write_triplets = load()

    def spread(count: int) -> list[str]:
        return texts[:: len(texts) // count][:count]

    def turns_per_second(size: int) -> float:
        batches = [by_length[start : start + size] for start in range(0, BULK_TURNS, size)]
        return round(BULK_TURNS / seconds(lambda: list(map(write_triplets, batches))), 1)

    write_triplets(spread(2))
    by_length = sorted(spread(BULK_TURNS), key=len)  # the least padding, to be fair to it
    best, batch_size = max((turns_per_second(size), size) for size in BATCH_SIZES)
    delay = median_ms(partial(write_triplets, [text]) for text in spread(SINGLE_TURNS))
    return {"turns_per_second": best, "batch_size": batch_size, "median_ms": delay}


if __name__ == "__main__":
    print(load()(sys.argv[1:]))
