"""The only code that imports MLflow. It records results; no result ever flows through it."""

import sys
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext, suppress
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rlclaims.artifacts.layout import STATE
from rlclaims.pipeline import store
from rlclaims.studies.registry import STUDIES

PAPERS = {study.name: study.paper for study in STUDIES}  # each has an experiment
KIND = {"mlflow.experimentKind": "custom_model_development"}
DESCRIPTION, PARENT = "mlflow.note.content", "mlflow.parentRunId"
RESULTS = "results"  # the tag of a whole record: a digest of what it is the record of
CHANGES_IN_A_NAME = 2


def stage_lock(label: str, timeout: float = 0) -> FileLock:
    """A stage holds it while it runs."""
    return FileLock(STATE / "locks" / f"{label}.lock", timeout=timeout)


def _changes(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    changed = [f"{key}={value}"[:60] for key, value in now.items() if before.get(key) != value]
    shown = changed[:CHANGES_IN_A_NAME] + ["…"] * (len(changed) > CHANGES_IN_A_NAME)
    return f" ({', '.join(shown)})" if shown else ""


class Tracker:
    """After its first failure it says so once, and records nothing more."""

    def __init__(self, tags: Mapping[str, str]) -> None:
        self.tags, self.working = dict(tags), True
        self.uri = store.chosen_uri()
        self.database = store.database_of(self.uri)
        self.is_own = self.database == store.OWN.resolve()
        self.open: list[str] = []

    @cached_property
    def client(self) -> Any:
        from mlflow import MlflowClient

        if not self.database:
            return MlflowClient(self.uri)
        with FileLock(f"{self.database}.lock"):
            if not self.database.exists():  # made aside, since a half-made one never opens again
                fresh = self.database.with_name(f".partial-{uuid.uuid4().hex}.db")
                MlflowClient(store.uri_of(fresh))
                fresh.replace(self.database)
            if self.is_own:
                store.rehome(self.database, PAPERS)
            return MlflowClient(self.uri)

    @cached_property
    def workspace(self) -> str:
        """The file's inode is part of it, so a moved workspace keeps it and a copy does not."""
        path = STATE / "id"
        if not path.exists() or not path.read_text():
            path.parent.mkdir(exist_ok=True)
            path.write_text(uuid.uuid4().hex)
        return f"{path.read_text()}-{path.stat().st_ino}"

    def _try(self, record: Callable[[], Any]) -> Any:
        try:
            return record() if self.working else None
        except Exception as error:  # results matter more than their record
            self.working, cause = False, str(error).partition("\n")[0][:300]
            print(
                "Not recorded in MLflow. The results are still written, and a later "
                f"`rlclaims run` records them: {cause}",
                file=sys.stderr,
            )
            return None

    def experiments(self) -> dict[str, str]:
        """The id of each study's experiment, by name."""
        found = self._try(lambda: self.client.search_experiments(order_by=["name DESC"])) or []
        return {e.name: e.experiment_id for e in found if e.name in PAPERS}

    def _experiment(self, study: str) -> str:
        found, paper = self.client.get_experiment_by_name(study), PAPERS[study]
        tags = KIND | {DESCRIPTION: f"[{paper.title}]({paper.link}): {paper.thesis}"}
        if found and found.lifecycle_stage == "active":
            if DESCRIPTION not in found.tags:
                self.client.set_experiment_tag(found.experiment_id, DESCRIPTION, tags[DESCRIPTION])
            return found.experiment_id
        if found:  # A deleted experiment keeps its name, and only an active one can be renamed.
            self.client.restore_experiment(old := found.experiment_id)
            self.client.rename_experiment(old, f"{study} (deleted, {old})")
            self.client.delete_experiment(old)
        home = self.database and store.artifacts_of(self.database)
        return self.client.create_experiment(study, home, tags)

    def _search(self, *conditions: str, most: int = 1000) -> list[Any]:
        """The newest first."""
        ids = list(self.experiments().values())
        return self.client.search_runs(ids, " and ".join(conditions), max_results=most)

    def recorded(self, results: str) -> str:
        """The run that is the whole record of these results, if the store has one."""
        found = self._try(lambda: self._search(f"tags.{RESULTS} = '{results}'", most=1))
        return found[0].info.run_id if found else ""

    def close_orphans(self, held: str = "") -> None:
        """End this workspace's runs whose process was killed. `held` is the caller's stage."""

        def close() -> None:
            ours = [] if self.is_own else [f"tags.workspace = '{self.workspace}'"]
            for run in self._search("attributes.status = 'RUNNING'", *ours):
                label = run.data.tags.get("label", held)
                with suppress(Timeout), nullcontext() if label == held else stage_lock(label):
                    self.client.set_terminated(run.info.run_id, "KILLED")

        self._try(close)

    def start(
        self, study: str, title: str, params: Mapping[str, Any], about: str, parent: str = ""
    ) -> str:
        """A rerun's name has its number, and the parameters that changed since the last."""

        def create() -> str:
            from mlflow.entities import Param

            name, texts = f"{title} · {Path.cwd().name}", {k: str(v) for k, v in params.items()}
            experiment, series = self._experiment(study), uuid.uuid5(uuid.NAMESPACE_URL, name).hex
            earlier = self.client.search_runs(
                [experiment], f"tags.series = '{series}'", max_results=1
            )
            number = 1
            if earlier:
                number += int(earlier[0].data.tags["number"])
                name += f" #{number}{_changes(earlier[0].data.params, texts)}"
            tags = {"workspace": self.workspace, "series": series, "number": str(number)}
            tags |= self.tags | {DESCRIPTION: about} | ({PARENT: parent} if parent else {})
            run = self.client.create_run(experiment, tags=tags, run_name=name[:250]).info.run_id
            self.open.append(run)
            self.client.log_batch(run, params=[Param(*item) for item in texts.items()])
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

    def attach_text(self, run: str, name: str, text: str) -> None:
        self._try(lambda: self.client.log_text(run, text, name))

    def attach_folder(self, run: str, folder: Path) -> None:
        self._try(lambda: self.client.log_artifacts(run, str(folder)))

    def end(self, status: str) -> None:
        """Even after a failure, or the next stage would take these runs for killed ones."""
        while self.open:
            with suppress(Exception):
                self.client.set_terminated(self.open.pop(), status)
