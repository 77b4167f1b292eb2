"""Gather the other stages' tables into `reports/`, and give a verdict on each claim."""

from rlclaims.pipeline.gather import gather
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.scorecard import write_scorecard
from rlclaims.studies.registry import STUDIES


def main(run: Stage) -> None:
    with run.reports() as draft:
        gather(draft)
        write_scorecard(draft, STUDIES, run.declared)


if __name__ == "__main__":
    run_stage(main)
