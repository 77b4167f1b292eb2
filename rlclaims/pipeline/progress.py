"""A bar with the time left in a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from rlclaims.pipeline.machine import is_first_rank

SECONDS_BETWEEN_LINES = 20


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Yields a function to call as each unit of work is finished."""
    if not is_first_rank():
        yield lambda: None
        return
    if sys.stderr.isatty():
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), speed_estimate_period=3600) as bar:
            task = bar.add_task(label, total=total, completed=done)
            yield lambda: bar.advance(task)
        return
    began, before = time.monotonic(), done
    printed = began

    def advance() -> None:
        nonlocal done, printed
        done, now = done + 1, time.monotonic()
        if now - printed > SECONDS_BETWEEN_LINES or done == total:
            left = timedelta(seconds=round((now - began) / (done - before) * (total - done)))
            print(f"{label}: {done}/{total}, {left} left", file=sys.stderr, flush=True)
            printed = now

    print(f"{label}: {done}/{total}" + " (resumed)" * bool(done), file=sys.stderr, flush=True)
    yield advance
