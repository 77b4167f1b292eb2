"""`dvc repro`, with independent stages beside those that leave cores idle."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rlclaims.artifacts.layout import STATE
from rlclaims.errors import UserError
from rlclaims.pipeline import machine, params, plan
from rlclaims.pipeline.beside import beside, dvc_repro
from rlclaims.pipeline.prepare import prepare
from rlclaims.studies.record import Study
from rlclaims.studies.registry import STUDIES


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


def _overlap(wanted: Sequence[str]) -> None:
    """If any independent stage is due, run those beside all that need not wait for them."""
    from dvc.repo import Repo

    names = {name for study in STUDIES for name in study.independent}
    turns = list(plan.turns(plan.needed_for(wanted), names))
    aside = [label for labels, _ in turns for label in labels]
    if not aside or not any(here for _, here in turns) or machine.cores() == 1:
        return
    prepare()
    with Repo() as repo:
        if not repo.status(aside):
            return
    with beside() as send:
        for there, here in turns:
            if there:
                send(there)
            if here:
                dvc_repro("--single-item", *here)


def repro(stages: Sequence[str] = ()) -> None:
    planned = plan.stages()
    known = list(dict.fromkeys([*(stage.name for stage in planned.values()), *planned]))
    for stage in stages:
        if stage not in known:
            raise UserError(f"{stage} is not a stage. {params.hint(stage, known)}")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    _overlap(stages)
    dvc_repro(*stages)
