"""The HTML report, its README, and one summary run of each study to compare in MLflow."""

from pathlib import Path

from rlclaims.artifacts.layout import REPORTS
from rlclaims.artifacts.tables import read_json
from rlclaims.pipeline.params import flatten, read_yaml
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.pipeline.workspace import profile_settings
from rlclaims.report.page import write_report


def main(run: Stage) -> None:
    stages = [
        label
        for name, spec in read_yaml(Path("dvc.yaml"))["stages"].items()
        for label in (
            [f"{name}-{key}" for key in run.sections[name].experiments]
            if "foreach" in spec
            else [name]
        )
        if name != "report"
    ]
    write_report(
        REPORTS, run.settings, profile_settings("paper"), stages, Path("versions.txt").read_text()
    )

    metrics = read_json(REPORTS / "metrics.json")
    for study, groups in ("codebooks", ("iris", "codebooks")), ("cer", ("cer",)):
        settings = {
            k: v for k, v in run.settings.items() if k.startswith("train_cer.") == (study == "cer")
        }
        summary = run.tracker.start(study, f"summary · {Path.cwd().name}", settings)
        run.tracker.log(summary, [(0, flatten({group: metrics[group] for group in groups}))])
        for group in groups:
            run.tracker.attach(summary, REPORTS / group)


if __name__ == "__main__":
    run_stage(main)
