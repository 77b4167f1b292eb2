"""`dvc repro`, with one study's stages beside another's that leave cores idle."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rlclaims.artifacts.layout import STATE
from rlclaims.errors import UserError
from rlclaims.pipeline import machine, params, plan
from rlclaims.pipeline.prepare import prepare
from rlclaims.studies.record import Study
from rlclaims.studies.registry import STUDIES

REPRO = "--wait-for-lock", "repro"
STOPPED = "The pipeline stopped; its message is above. Finished work is kept."
# A second DVC, which gives way to the first on the processor and ends when its input does.
BESIDE = """
import os, sys, threading
from dvc.cli import main
os.nice(10)
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
sys.exit(main(sys.argv[1:]))
"""


@contextmanager
def exclusive() -> Iterator[None]:
    try:
        with FileLock(STATE / "run.lock", timeout=0):
            yield
    except Timeout:
        raise UserError("Another run is using this workspace. Wait for it, or stop it.") from None


def studies_behind(stages: Sequence[str]) -> list[Study]:
    """Those whose needs `check` must meet: one study, if the stages are all its own."""
    names = {stage.partition("@")[0] for stage in stages}
    return [study for study in STUDIES if names and names <= set(study.stages)] or STUDIES


def _dvc_repro(*arguments: str) -> None:
    """In this process, so that stopping us stops DVC and with it the stage."""
    from dvc.cli import main

    if main([*REPRO, *arguments]):
        raise UserError(STOPPED)


@contextmanager
def _beside(stages: Sequence[str]) -> Iterator[None]:
    command = [sys.executable, "-c", BESIDE, *REPRO, "--single-item", *stages]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as other:  # type: ignore[call-overload]
        relay = threading.Thread(target=lambda: [print(line, end="") for line in other.stdout])
        relay.start()
        try:
            yield
            if other.wait():
                raise UserError(STOPPED)
        finally:
            other.stdin.close()
            relay.join()


def _overlap(wanted: Sequence[str]) -> None:
    """Run the independent stages, if any is due, beside all that need not wait for them."""
    from dvc.repo import Repo

    needed, names = plan.needed_for(wanted), {n for study in STUDIES for n in study.independent}
    waiting = [stage for stage in needed if stage.name in names]
    beside, first = [stage.label for stage in waiting], []
    for stage in needed:
        if any(earlier.feeds(stage) for earlier in waiting):
            waiting.append(stage)
        elif stage.name not in names:
            first.append(stage.label)
    if first and beside and machine.cores() > 1:
        prepare()
        with Repo() as repo:
            due = repo.status(beside)
        if due:
            with _beside(beside):
                _dvc_repro("--single-item", *first)


def repro(stages: Sequence[str] = ()) -> None:
    planned = plan.stages()
    known = list(dict.fromkeys([*(stage.name for stage in planned.values()), *planned]))
    for stage in stages:
        if stage not in known:
            raise UserError(f"{stage} is not a stage. {params.hint(stage, known)}")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    _overlap(stages)
    _dvc_repro(*stages)
