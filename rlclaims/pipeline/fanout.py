"""Spreading shards of work over local processes or a Dask cluster, through joblib."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import joblib
import psutil
from threadpoolctl import threadpool_limits

from rlclaims.artifacts.arrays import write_arrays
from rlclaims.pipeline.progress import progress

OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's default slows imports and drawing by a tenth


def when_gone(pid: int, act: Callable[[], object]) -> None:
    """A killed process takes nobody with it, so those that it started keep watch."""

    def watch() -> None:
        try:
            process = psutil.Process(pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.3)
        except psutil.NoSuchProcess:
            pass
        act()

    threading.Thread(target=watch, daemon=True).start()


def _start_worker(parent: int) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    when_gone(parent, lambda: os._exit(1))


def local_workers(count: int = 1) -> joblib.parallel_config:
    """joblib's processes, on one thread each, which end when this one does."""
    watch = {"initializer": _start_worker, "initargs": (os.getpid(),)}
    return joblib.parallel_config(
        "loky", n_jobs=count, inner_max_num_threads=1, mmap_mode="c", **watch
    )


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums come out differently on more threads, and results may not depend on the workers."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(threadpool_limits(1))
        yield


def _work(
    function: Callable[..., Any], args: tuple[Any, ...], path: Path, kind: str, device: str
) -> None:
    os.environ["RLCLAIMS_DEVICE"] = device
    with one_thread():
        write_arrays(path, kind, function(*args))


def fan_out(
    kind: str,
    function: Callable[..., Mapping[str, Any]],
    jobs: Mapping[Path, tuple[Any, ...]],
    workers: int,
    scheduler: str | None,
) -> None:
    """Store `function(*args)` at each path that does not exist yet."""
    device = os.environ.get("RLCLAIMS_DEVICE", "auto")
    todo = [
        joblib.delayed(_work)(function, args, path, kind, device)
        for path, args in jobs.items()
        if not path.exists()
    ]
    with ExitStack() as stack:
        if scheduler:
            from distributed import Client

            stack.enter_context(Client(scheduler, timeout=20))
            stack.enter_context(joblib.parallel_config("dask", n_jobs=-1))
        else:
            stack.enter_context(local_workers(max(min(workers, len(todo)), 1)))
        advance = stack.enter_context(progress(kind, len(jobs), len(jobs) - len(todo)))
        for _ in joblib.Parallel(batch_size=1, return_as="generator_unordered")(todo):
            advance()
