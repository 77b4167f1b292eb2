"""What every stage runs inside: its parameters, its resume folder, its lock and its record."""

import gc
import hashlib
import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import psutil
from filelock import Timeout
from joblib.externals.loky import get_reusable_executor

from rlclaims.artifacts.layout import PROVENANCE, REPORTS, STATE
from rlclaims.artifacts.tables import write_json
from rlclaims.errors import UserError
from rlclaims.pipeline import fanout, machine, ownership, params, plan, recording
from rlclaims.pipeline.fingerprints import Sources
from rlclaims.pipeline.inputs import write_inputs
from rlclaims.pipeline.memory import workers_that_fit
from rlclaims.pipeline.tracking import Tracker, stage_lock
from rlclaims.schema import Params
from rlclaims.studies.registry import STUDIES, owner

Section = TypeVar("Section", bound=Params)
Job = tuple[Any, ...]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


class _Declared(dict[str, Any]):
    def __missing__(self, name: str) -> None:
        raise UserError(f"This stage reads `{name}`, so its params in dvc.yaml must list that.")


class Stage:
    def __init__(self, name: str, key: str = "") -> None:
        self.name, self.key = name, key
        self.label = f"{name}@{key}" if key else name
        self.sections = params.load()
        self.planned = plan.stages()[self.label]
        self.compute: params.Compute = self.sections["compute"]
        self.workers = self.compute.workers or workers_that_fit(
            owner(name).cost(self.sections).memory_bytes
        )
        self.primary = machine.is_first_rank()
        self.results = self.planned.results
        self.settings = self.planned.settings(params.settings(self.sections))
        self.fingerprint = Sources().write(name)  # `dvc repro --single-item` skips `prepare`
        self._inputs = write_inputs(self.planned.deps)
        digests = ownership.Digests()
        inputs = [digests(file) for dep in self.planned.deps for file in ownership.files_in(dep)]
        self.hash = _digest(self.settings, inputs)
        self.resume = (STATE / "resume" / self.label / self.hash).absolute()
        tags = recording.tags(self.planned, self.sections["profile"])
        self.tracker = Tracker(tags | {"stage_hash": self.hash})
        self.run, self.memory_gb, self._fan_outs = "", 0.0, 0

    def unchanged(self) -> bool:
        """DVC records parameters and code when a stage ends, as if those had been used."""
        settings = self.planned.settings(params.settings(params.load()))
        now = settings, Sources().fingerprint(f"stages.{self.name}")
        same_inputs = write_inputs(self.planned.deps) == self._inputs
        return same_inputs and now == (self.settings, self.fingerprint)

    @property
    def declared(self) -> dict[str, Any]:
        """The sections that its `params` in dvc.yaml list, which are all that it may read."""
        names = {key.partition(".")[0] for key in self.planned.params}
        return _Declared((name, self.sections[name]) for name in names)

    def params(self, model: type[Section]) -> Section:
        return self.declared[next(name for name, kind in params.SECTIONS.items() if kind is model)]

    def shared(self, *settings: object) -> Path:
        """A folder that lasts, for all runs of this code with these settings on this processor."""
        digest = _digest(self.fingerprint, machine.hardware()["cpu"], settings)
        return STATE / "shared" / self.name / digest

    def fan_out(
        self,
        kind: str,
        function: Callable[..., Mapping[str, Any]],
        jobs: list[Job] | dict[Path, Job],
        device: str = "cpu",
    ) -> list[Path]:
        """A file of arrays for each job. Those that an interrupted attempt finished are kept.

        Jobs for a GPU run in this process: one fills it, and each would hold memory there.
        """
        self._fan_outs += 1
        if isinstance(jobs, list):
            folder = self.resume / str(self._fan_outs)
            jobs = {folder / f"{kind}-{number:05d}.npz": job for number, job in enumerate(jobs)}
        workers = self.workers if device == "cpu" else 1
        fanout.fan_out(kind, function, jobs, workers, self.compute.scheduler)
        return list(jobs)

    def stop_workers(self) -> None:
        """Idle workers hold a gigabyte each."""
        self.memory_gb = machine.memory_in_use_gb()
        get_reusable_executor(reuse=True).shutdown()

    def log(self, metrics: Mapping[str, Any], step: int = 0) -> None:
        self.tracker.log(self.run, [(step, metrics)])

    @contextmanager
    def reports(self) -> Iterator[Path]:
        """An empty folder, whose files then go to `reports/`, around any that are the user's."""
        shutil.rmtree(draft := self.resume / "reports", ignore_errors=True)
        draft.mkdir(parents=True)
        yield draft
        files = {REPORTS / file.relative_to(draft): file for file in ownership.files_in(draft)}
        ownership.publish(self.name, files)


def _interrupt(signum: int, frame: object) -> None:
    raise KeyboardInterrupt


def _stop_with_dvc() -> None:
    shells = {"sh", "bash", "dash", "zsh", "fish"}
    runner = next((p for p in psutil.Process().parents() if p.name() not in shells), None)
    if runner:
        fanout.when_gone(runner.pid, lambda: os.kill(os.getpid(), signal.SIGTERM))


def _provenance(run: Stage, seconds: float) -> dict[str, Any]:
    cuda, times = getattr(sys.modules.get("torch"), "cuda", None), psutil.Process().cpu_times()
    workers = [child.cpu_times() for child in psutil.Process().children(recursive=True)]
    return {
        "seconds": round(seconds, 1),
        "cpu_seconds": round(sum(sum(each[:4]) for each in (times, *workers)), 1),
        "memory_gb": round(max(run.memory_gb, machine.memory_in_use_gb()), 2),
        "gpu": cuda.get_device_name() if cuda and cuda.is_initialized() else None,
        "commit": run.tracker.tags["commit"],
        **{name: value for name, value in machine.hardware().items() if name != "memory_gb"},
    }


@contextmanager
def _recorded(run: Stage, study: str) -> Iterator[None]:
    began, status = time.monotonic(), "FAILED"
    try:
        run.tracker.close_orphans(run.label)
        run.run = recording.start(run.tracker, study, run.planned, run.settings)
        yield
        if not run.unchanged():
            raise UserError(
                f"The parameters or code of {run.label} changed while it ran. Run it again."
            )
        run.log({"seconds": (seconds := time.monotonic() - began)})
        if (provenance := PROVENANCE / run.planned.provenance) in run.planned.outs:
            write_json(provenance, _provenance(run, seconds))
        recording.finish(run.tracker, run.run, run.planned, run.settings)
        shutil.rmtree(run.resume, ignore_errors=True)
        status = "FINISHED"
    except (KeyboardInterrupt, SystemExit):
        status = "KILLED"
        raise
    finally:
        run.tracker.end(status)


def _work(main: Callable[[Stage], None], run: Stage) -> None:
    gc.freeze()  # the libraries are loaded by now, MLflow too, and need never be scanned
    gc.enable()
    main(run)


def run_stage(main: Callable[[Stage], None], study: str = STUDIES[0].name) -> None:
    """Run a stage file's `main`. Anything but its return is a failure, whatever Lightning says."""
    signal.signal(signal.SIGTERM, _interrupt)
    _stop_with_dvc()
    try:
        run = Stage(Path(main.__code__.co_filename).stem, *sys.argv[1:2])
        run.compute.apply()
        if not run.primary:
            return _work(main, run)
        with stage_lock(run.label, timeout=15), _recorded(run, study):
            _work(main, run)
    except Timeout:
        sys.exit("error: this stage is already running in this workspace.")
    except (UserError, OSError, FloatingPointError) as error:
        sys.exit(f"error: {error}")
    except (KeyboardInterrupt, SystemExit):
        sys.exit("Interrupted. The same command carries on from here.")
