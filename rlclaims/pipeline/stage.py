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
from filelock import FileLock, Timeout
from joblib.externals.loky import get_reusable_executor

from rlclaims.artifacts.layout import PROVENANCE, results
from rlclaims.artifacts.tables import read_table, write_json
from rlclaims.errors import UserError
from rlclaims.pipeline import fanout, machine, params
from rlclaims.pipeline.tracking import STAGE_LOCK, STATE, Tracker
from rlclaims.schema import Params

Section = TypeVar("Section", bound=Params)


class Stage:
    def __init__(self, name: str, key: str | None) -> None:
        self.name, self.key = name, key
        self.sections = params.load()
        self.compute: params.Compute = self.sections["compute"]
        self.workers = self.compute.workers or machine.cores()
        spec = params.read_yaml(Path("dvc.yaml"))["stages"][name]
        spec = spec.get("do", spec)
        self._deps = [Path(dep) for dep in spec["deps"]]
        self._keys = [k.replace("${key}", key or "") for k in spec.get("params", [])]
        self.primary = machine.is_first_rank()
        self.label = f"{name}@{key}" if key else name
        self.settings = self._settings(self.sections)
        self.code = self.digest(data=False)
        self.hash = self.digest(data=True)
        self.resume = (STATE / "resume" / self.label / self.hash).absolute()
        self.tracker = Tracker(
            {
                "profile": self.sections["profile"],
                "commit": machine.commit(),
                "stage": name,
                "stage_hash": self.hash,
            }
        )
        self.run, self.memory_gb = "", 0.0

    def _settings(self, sections: dict[str, Any]) -> dict[str, Any]:
        declared = tuple(f"{key}." for key in self._keys)
        return {k: v for k, v in params.settings(sections).items() if f"{k}.".startswith(declared)}

    def digest(self, data: bool) -> str:
        """Of the parameters and dependencies as they are on disk now, with or without `data/`."""
        digest = hashlib.sha256(json.dumps(self._settings(params.load())).encode())
        for dep in self._deps:
            for file in sorted(dep.rglob("*")) if dep.is_dir() else [dep]:
                if (
                    file.is_file()
                    and "__pycache__" not in file.parts
                    and (data or dep.parts[0] != "data")
                ):
                    with file.open("rb") as content:
                        digest.update(bytes(file) + hashlib.file_digest(content, "sha256").digest())
        return digest.hexdigest()[:16]

    def params(self, model: type[Section]) -> Section:
        name = next(name for name, kind in params.SECTIONS.items() if kind is model)
        if not any(key.partition(".")[0] == name for key in self._keys):
            raise LookupError(f"{self.name} reads `{name}`, which its params in dvc.yaml must list")
        return self.sections[name]

    def fan_out(
        self, kind: str, function: Callable[..., Mapping[str, Any]], jobs: list[tuple[Any, ...]]
    ) -> list[Path]:
        """A file of arrays for each job. Those that an interrupted attempt finished are kept."""
        paths = [self.resume / f"{kind}-{number:05d}.npz" for number in range(len(jobs))]
        fanout.fan_out(
            kind,
            function,
            dict(zip(paths, jobs, strict=True)),
            self.workers,
            self.compute.scheduler,
        )
        return paths

    def stop_workers(self) -> None:
        """Idle workers hold a gigabyte each."""
        self.memory_gb = machine.memory_in_use_gb()
        get_reusable_executor(reuse=True).shutdown()

    def log(self, metrics: Mapping[str, Any], step: int = 0) -> None:
        self.tracker.log(self.run, [(step, metrics)])


def _interrupt(signum: int, frame: object) -> None:
    raise KeyboardInterrupt


def _stop_with_dvc() -> None:
    shells = {"sh", "bash", "dash", "zsh", "fish"}
    runner = next((p for p in psutil.Process().parents() if p.name() not in shells), None)
    if runner:
        fanout.when_gone(runner.pid, lambda: os.kill(os.getpid(), signal.SIGTERM))


def _provenance(run: Stage, seconds: float) -> dict[str, Any]:
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    return {
        "seconds": round(seconds, 1),
        "memory_gb": round(max(run.memory_gb, machine.memory_in_use_gb()), 2),
        "gpu": cuda.get_device_name() if cuda and cuda.is_initialized() else None,
        "commit": run.tracker.tags["commit"],
        **{name: value for name, value in machine.hardware().items() if name != "memory_gb"},
    }


@contextmanager
def _recorded(run: Stage, study: str) -> Iterator[None]:
    began, status = time.monotonic(), "FAILED"
    if machine.VERSIONS.read_text() != machine.versions():
        raise UserError(
            f"The installed libraries differ from {machine.VERSIONS}. "
            "`rlclaims run` updates that file and reruns what depends on it."
        )
    for old in run.resume.parent.glob("*"):
        if old != run.resume:
            shutil.rmtree(old)
    try:
        run.tracker.close_orphans()
        name = f"{run.label} · {Path.cwd().name}"
        run.run = run.tracker.start(study, name, run.settings)
        yield
        if run.digest(data=False) != run.code:
            raise UserError(
                f"The parameters or code of {run.label} changed while it ran. Run it again."
            )
        if (estimates := results(run.name) / "estimates.csv").exists():
            run.log(dict(read_table(estimates)[["name", "value"]].to_numpy().tolist()))
        if results(run.name).exists():
            run.tracker.attach(run.run, results(run.name))
        run.log({"seconds": (seconds := time.monotonic() - began)})
        if run.name != "report":
            write_json(
                PROVENANCE / f"{run.label.replace('@', '-')}.json", _provenance(run, seconds)
            )
        shutil.rmtree(run.resume.parent, ignore_errors=True)
        status = "FINISHED"
    except (KeyboardInterrupt, SystemExit):
        status = "KILLED"
        raise
    finally:
        run.tracker.end(status)


def run_stage(main: Callable[[Stage], None], study: str = "codebooks") -> None:
    """Run a stage file's `main`. Anything but its return is a failure, whatever Lightning says."""
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGTERM, _interrupt)
    _stop_with_dvc()
    try:
        run = Stage(Path(main.__code__.co_filename).stem, sys.argv[1] if sys.argv[1:] else None)
        run.compute.apply()
        if not run.primary:
            return main(run)
        with FileLock(STAGE_LOCK, timeout=15), _recorded(run, study):
            main(run)
    except Timeout:
        sys.exit("error: another stage is running in this workspace.")
    except (UserError, OSError, FloatingPointError) as error:
        sys.exit(f"error: {error}")
    except (KeyboardInterrupt, SystemExit):
        sys.exit("Interrupted. The same command carries on from here.")
