"""One MLflow run for each study, with its verdicts: the run that users compare."""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import Any

from rlclaims.artifacts.layout import MANIFESTS, REPORTS
from rlclaims.artifacts.tables import read_json
from rlclaims.pipeline import plan, recording
from rlclaims.pipeline.params import flatten
from rlclaims.pipeline.tracking import RESULTS, Tracker
from rlclaims.report import scorecard
from rlclaims.report.standalone import standalone
from rlclaims.studies.registry import STUDIES


def _digest(study: str) -> str:
    return hashlib.md5(study.encode() + (MANIFESTS / "report.json").read_bytes()).hexdigest()


def unrecorded(tracker: Tracker) -> list[str]:
    """The studies whose present summary the store lacks."""
    return [study.name for study in STUDIES if not tracker.recorded(_digest(study.name))]


def _description(study: scorecard.Record) -> str:
    text = scorecard.markdown_text
    lines = (f"- {c['id']} **{c['verdict']}**: {c['statement']}" for c in study["claims"])
    return "\n".join([text(study["summary"]), "", *lines])[:5000]


def _deciding(claim: scorecard.Record) -> dict[str, Any]:
    low, high = claim["interval"] or (None, None)
    return {"value": claim["our_value"], "low": low, "high": high}


def _attach_pictures(tracker: Tracker, exhibits: Any, settings: recording.Settings) -> None:
    """To the runs of the stages whose results they show."""
    stages, pictures = plan.stages(), defaultdict[str, list[Path]](list)
    for exhibit in exhibits:
        label = plan.substituted(exhibit["stage"], settings)
        pictures[label] += [REPORTS / file for file in exhibit["files"] if file.endswith(".png")]
    for label in pictures.keys() & stages.keys():
        if run := tracker.recorded(recording.results_digest(stages[label])):
            tracker.attach(run, pictures[label])


def record_summary(tracker: Tracker, name: str, settings: recording.Settings) -> None:
    (study,) = (each for each in scorecard.studies(REPORTS) if each["name"] == name)
    claims, metrics = study["claims"], read_json(REPORTS / "metrics.json")
    exhibits = [each for each in read_json(REPORTS / "exhibits.json") if each["study"] == name]
    others = {section for other in STUDIES if other.name != name for section in other.sections}
    own = {key: value for key, value in settings.items() if key.partition(".")[0] not in others}
    run = tracker.start(name, "summary", own, _description(study))
    numbers = {group: metrics[group] for group in study["metrics"]}
    numbers["claim"] = {claim["id"]: _deciding(claim) for claim in claims}
    tracker.log(run, [(0, flatten(numbers))])
    tracker.tag(run, {f"verdict.{claim['id']}": claim["verdict"] for claim in claims})
    tracker.tag(run, {f"measure.{claim['id']}": str(claim["measure"]) for claim in claims})
    files = [file for exhibit in exhibits for file in exhibit["files"]]
    tracker.attach(run, [REPORTS / file for file in ("claims.json", *files)])
    tracker.attach_text(run, "report.html", standalone(REPORTS))
    _attach_pictures(tracker, exhibits, settings)
    tracker.tag(run, {RESULTS: _digest(name)})
