"""A progress bar on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from personagraph.cli.console import report
from personagraph.conversation import Conversation

Advance = Callable[[int, int | None], None]

_SECONDS_BEFORE_SHOWING = 1.0


@contextmanager
def progress_bar(unit: str) -> Iterator[Advance]:
    """Gives a function to call with the count done and the total, if that is known. Only a terminal shows the bar."""
    due = time.monotonic() + _SECONDS_BEFORE_SHOWING
    bar: Advance | None = None
    with ExitStack() as stack:

        def advance(done: int, total: int | None) -> None:
            nonlocal bar
            if time.monotonic() > due and sys.stderr.isatty():
                bar = bar or stack.enter_context(_shown_bar(unit))
                bar(done, total)

        yield advance


@contextmanager
def turn_progress() -> Iterator[Callable[[Conversation], None]]:
    """Gives a function to call as each turn is done. Input is streamed, so the total is of the conversations begun."""
    done = begun = 0
    with progress_bar("turns") as advance:

        def on_turn(conversation: Conversation) -> None:
            nonlocal done, begun
            if done == begun:
                begun += len(conversation.turns)
            done += 1
            advance(done, begun)

        yield on_turn


@contextmanager
def training_progress(reports: int) -> Iterator[Callable[[int, int, float], None]]:
    """Gives a function to call with each step, the total and the loss. A log gets that many `reports` of the mean."""
    losses: list[float] = []
    with progress_bar("steps") as advance:

        def on_step(step: int, steps: int, loss: float) -> None:
            advance(step, steps)
            losses.append(loss)
            if len(losses) > steps / reports or step == steps:
                report(f"step {step:,} of {steps:,}: loss {sum(losses) / len(losses):.4f}")
                losses.clear()

        yield on_step


@contextmanager
def _shown_bar(unit: str) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), unit, TimeElapsedColumn(), TimeRemainingColumn()
    # Data must stay on standard output, unless that is this same screen.
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
