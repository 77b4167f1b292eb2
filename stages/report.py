"""The HTML report, its README, and one summary run of each study to compare in MLflow."""

from rlclaims.artifacts.layout import REPORTS
from rlclaims.pipeline.prepare import VERSIONS
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.pipeline.summary import record_summary
from rlclaims.pipeline.workspace import profile_settings
from rlclaims.report.page import write_report
from rlclaims.studies.registry import STUDIES


def main(run: Stage) -> None:
    with run.reports() as draft:
        paper = profile_settings("paper")
        write_report(STUDIES, REPORTS, draft, run.settings, paper, VERSIONS.read_text())
    for study in STUDIES:
        record_summary(run.tracker, study.name, run.settings)


if __name__ == "__main__":
    run_stage(main)
