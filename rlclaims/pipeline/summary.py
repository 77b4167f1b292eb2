"""One MLflow run for each study, with its verdicts: the run that users compare."""

from pathlib import Path
from typing import Any

from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import read_json
from rlclaims.pipeline.params import flatten
from rlclaims.pipeline.tracking import Tracker
from rlclaims.studies.registry import STUDIES


def record_summaries(tracker: Tracker, reports: Path, settings: dict[str, Any]) -> None:
    claims, metrics, exhibits = (
        read_json(reports / f"{name}.json") for name in ("claims", "metrics", "exhibits")
    )
    about = Results(reports).json("judge/run")["studies"]
    for study in STUDIES:
        others = {name for other in STUDIES if other is not study for name in other.sections}
        own = {k: v for k, v in settings.items() if k.partition(".")[0] not in others}
        run = tracker.start(study.name, f"summary · {Path.cwd().name}", own)
        numbers = {group: metrics[group] for group in about[study.name]["metrics"]}
        tracker.log(run, [(0, flatten(numbers))])
        verdicts = {f"verdict.{c['id']}": c["verdict"] for c in claims if c["study"] == study.name}
        tracker.tag(run, verdicts)
        files = [file for e in exhibits if e["study"] == study.name for file in e["files"]]
        tracker.attach(run, [reports / file for file in ("claims.json", *files)])
