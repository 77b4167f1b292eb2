"""The only code that imports MLflow. It records results; no result ever flows through it."""

import os
import sqlite3
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, nullcontext, suppress
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rlclaims.artifacts.layout import STATE
from rlclaims.errors import UserError
from rlclaims.studies.registry import STUDIES

STORE = Path("mlflow")
EXPERIMENTS = {study.name: study.paper for study in STUDIES}
KIND = {"mlflow.experimentKind": "custom_model_development"}
# Any other way in, MLflow opens an experiment on its LLM traces, and not on its runs.
RUNS_PAGE = "http://127.0.0.1:{port}/#/experiments/{id}/runs?workflowType=machine_learning"
QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


def stage_lock(label: str, timeout: float = 0) -> FileLock:
    """A stage holds it while it runs."""
    return FileLock(STATE / "locks" / f"{label}.lock", timeout=timeout)


def store_uri() -> str:
    for name, value in QUIET.items():
        os.environ.setdefault(name, value)
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{STORE.resolve() / 'mlflow.db'}"


def _rehome(database: Path) -> None:
    """Artifact locations are absolute, so they are rewritten when a store has moved.

    That takes SQL: MLflow has no call that changes a location, and makes a relative one absolute.
    """
    home = (database.parent / "artifacts").as_uri()
    with closing(sqlite3.connect(database, timeout=30)) as db, db:
        for name, old in db.execute("SELECT name, artifact_location FROM experiments").fetchall():
            if name in EXPERIMENTS and old != home:
                for table, column in ("experiments", "artifact_location"), ("runs", "artifact_uri"):
                    db.execute(
                        f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, home)
                    )


class Tracker:
    """After its first failure it says so once, and records nothing more."""

    def __init__(self, tags: Mapping[str, str]) -> None:
        self.tags, self.working = dict(tags), True
        self.uri = store_uri()
        local = self.uri.startswith("sqlite:///")
        self.database = Path(self.uri.removeprefix("sqlite:///")).resolve() if local else None
        self.open: list[str] = []

    @cached_property
    def client(self) -> Any:
        from mlflow import MlflowClient

        if not self.database:
            return MlflowClient(self.uri)
        with FileLock(f"{self.database}.lock"):
            if not self.database.exists():  # made aside, since a half-made one never opens again
                fresh = self.database.with_name(f".partial-{uuid.uuid4().hex}.db")
                MlflowClient(f"sqlite:///{fresh}")
                fresh.replace(self.database)
            if self.database.parent == STORE.resolve():
                _rehome(self.database)
            return MlflowClient(self.uri)

    @cached_property
    def workspace(self) -> str:
        path = STATE / "id"
        if not path.exists() or not path.read_text():
            path.parent.mkdir(exist_ok=True)
            path.write_text(uuid.uuid4().hex)
        return path.read_text()

    def _try(self, record: Callable[[], Any]) -> Any:
        try:
            return record() if self.working else None
        except Exception as error:  # results matter more than their record
            self.working, cause = False, str(error).partition("\n")[0][:300]
            print(
                f"Not recorded in MLflow, but the results are still written: {cause}",
                file=sys.stderr,
            )
            return None

    def experiments(self) -> dict[str, str]:
        """The id of each study's experiment, by name."""
        found = self._try(lambda: self.client.search_experiments(order_by=["name DESC"])) or []
        return {e.name: e.experiment_id for e in found if e.name in EXPERIMENTS}

    def close_orphans(self, held: str = "") -> None:
        """End this workspace's runs whose process was killed. `held` is the caller's stage."""

        def close() -> None:
            ids = [experiment.experiment_id for experiment in self.client.search_experiments()]
            running = f"attributes.status = 'RUNNING' and tags.workspace = '{self.workspace}'"
            for run in self.client.search_runs(ids, running):
                label = run.data.tags.get("label", held)
                with suppress(Timeout), nullcontext() if label == held else stage_lock(label):
                    self.client.set_terminated(run.info.run_id, "KILLED")

        self._try(close)

    def start(
        self, study: str, name: str, params: Mapping[str, Any], parent: str | None = None
    ) -> str:
        def create() -> str:
            from mlflow.entities import Param

            home = self.database and (self.database.parent / "artifacts").as_uri()
            found = self.client.get_experiment_by_name(study)
            experiment = (
                found.experiment_id if found else self.client.create_experiment(study, home, KIND)
            )
            tags = self.tags | {"workspace": self.workspace}
            tags |= {"mlflow.parentRunId": parent} if parent else {}
            run = self.client.create_run(experiment, tags=tags, run_name=name).info.run_id
            self.open.append(run)
            self.client.log_batch(run, params=[Param(k, str(v)) for k, v in params.items()])
            return run

        return self._try(create) or ""

    def log(self, run: str, steps: Iterable[tuple[int, Mapping[str, Any]]]) -> None:
        def send() -> None:
            from mlflow.entities import Metric

            now = int(1000 * time.time())
            metrics = [
                Metric(name, float(value), now, int(step))
                for step, values in steps
                for name, value in values.items()
                if isinstance(value, int | float) and isfinite(value)
            ]
            self.client.log_batch(run, metrics=metrics)

        self._try(send)

    def tag(self, run: str, tags: Mapping[str, str]) -> None:
        def send() -> None:
            from mlflow.entities import RunTag

            self.client.log_batch(run, tags=[RunTag(*item) for item in tags.items()])

        self._try(send)

    def attach(self, run: str, files: Iterable[Path]) -> None:
        """At the top, since MLflow's compare page shows no folders."""
        self._try(lambda: [self.client.log_artifact(run, str(file)) for file in files])

    def attach_folder(self, run: str, folder: Path) -> None:
        self._try(lambda: self.client.log_artifacts(run, str(folder)))

    def end(self, status: str) -> None:
        def terminate() -> None:
            while self.open:
                self.client.set_terminated(self.open.pop(), status)

        self._try(terminate)


def serve(port: int) -> None:
    """Replace this process with MLflow's UI."""
    tracker = Tracker({})
    if tracker.uri.startswith("http"):
        raise UserError("MLFLOW_TRACKING_URI names a server. Open that address in a browser.")
    if tracker.database and not tracker.database.exists():
        raise UserError(f"No runs are recorded in {tracker.database}. `rlclaims run` makes some.")
    tracker.close_orphans()
    print(f"MLflow is starting at http://127.0.0.1:{port}", flush=True)
    for name, number in tracker.experiments().items():
        print(f"  {name}: {RUNS_PAGE.format(port=port, id=number)}", flush=True)
    options = ["--backend-store-uri", tracker.uri, "--host", "127.0.0.1", "--port", str(port)]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "server", *options, "--workers", "1"])
