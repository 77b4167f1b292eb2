"""Recording what MLflow's store lacks: it may be new, or have been down or pruned."""

from collections.abc import Sequence

from rlclaims.artifacts.layout import PROVENANCE
from rlclaims.artifacts.tables import read_json, read_table
from rlclaims.pipeline import params, plan, recording, summary
from rlclaims.pipeline.tracking import Tracker
from rlclaims.studies.registry import owner


def _record_stage(tracker: Tracker, stage: plan.Planned, settings: recording.Settings) -> None:
    provenance, own = read_json(PROVENANCE / stage.provenance), stage.settings(settings)
    tracker.tags = recording.tags(stage, settings["profile"]) | {"commit": provenance["commit"]}
    run = recording.start(tracker, owner(stage.name).name, stage, own)
    tracker.log(run, [(0, {"seconds": provenance["seconds"]})])
    if (curves := stage.results / "training.csv").exists():  # by its first column
        rows = read_table(curves).to_dict("records")
        tracker.log(run, [(next(iter(row.values())), row) for row in rows])
    recording.finish(tracker, run, stage, own)


def record_missing(stages: Sequence[str]) -> None:
    """Of these stages, or all, once they are up to date."""
    settings, tracker = params.settings(plan.sections(params.load())), Tracker({})
    labels = []
    for stage in plan.needed_for(stages):
        digest = recording.results_digest(stage)
        if digest and not tracker.recorded(digest) and tracker.working:
            _record_stage(tracker, stage, settings)
            tracker.end("FINISHED" if tracker.working else "FAILED")
            labels.append(stage.label)
        if stage.name == "report":
            tracker.tags = recording.tags(stage, settings["profile"])
            for study in summary.unrecorded(tracker):
                summary.record_summary(tracker, study, settings)
                tracker.end("FINISHED" if tracker.working else "FAILED")
                labels.append(f"the summary of {study}")
    if labels and tracker.working:
        print(f"MLflow lacked {', '.join(labels)}, which it now has.")
