"""Clocks for the benchmarks."""

import statistics
import time
from collections.abc import Callable, Iterable


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms(calls: Iterable[Callable[[], object]]) -> float:
    return round(1000 * statistics.median(map(seconds, calls)), 2)
