"""A stage's record in MLflow. It is made from the stage's files, so it can also be made later."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rlclaims.artifacts.layout import PROVENANCE
from rlclaims.artifacts.tables import read_table
from rlclaims.pipeline import machine
from rlclaims.pipeline.ownership import Digests
from rlclaims.pipeline.plan import Planned
from rlclaims.pipeline.tracking import RESULTS, Tracker
from rlclaims.studies.registry import owner

Settings = Mapping[str, Any]  # by dotted key


def tags(stage: Planned, profile: str) -> dict[str, str]:
    return {
        "profile": profile,
        "commit": machine.commit(),
        "stage": stage.name,
        "label": stage.label,
    }


def start(tracker: Tracker, study: str, stage: Planned, settings: Settings) -> str:
    """Its description is its script's docstring."""
    about = ast.get_docstring(ast.parse(Path(f"stages/{stage.name}.py").read_bytes())) or ""
    return tracker.start(study, stage.label, settings, about)


def results_digest(stage: Planned) -> str:
    """Of its provenance, which differs each time that it runs, and which DVC's cache restores."""
    provenance = PROVENANCE / stage.provenance
    return Digests()(provenance) if provenance.exists() else ""


def finish(tracker: Tracker, run: str, stage: Planned, settings: Settings) -> None:
    for table in sorted(stage.results.rglob("estimates.csv")):
        under = table.parent.relative_to(stage.results)
        rows = read_table(table)[["name", "value"]].itertuples(index=False)
        tracker.log(run, [(0, {(under / name).as_posix(): value for name, value in rows})])
    study = owner(stage.name)
    for child in study.children(stage.name, stage.results):
        own = tracker.start(study.name, child.title, {**settings, **child.keys}, child.about, run)
        tracker.log(own, child.steps)
    if stage.results.exists():
        tracker.attach_folder(run, stage.results)
    if digest := results_digest(stage):
        tracker.tag(run, {RESULTS: digest})
