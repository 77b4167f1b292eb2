"""Draw every figure from the small tables. Nothing is computed here."""

from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import write_json
from rlclaims.figures.params import Plot
from rlclaims.figures.render import render
from rlclaims.pipeline.fanout import local_workers
from rlclaims.pipeline.machine import cores
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.registry import STUDIES

MOST_WORKERS = 4  # these load no PyTorch, so they are worth starting whatever `compute.workers` is


def main(run: Stage) -> None:
    with run.reports() as draft, local_workers(min(cores(), MOST_WORKERS)):
        write_json(draft / "exhibits.json", render(STUDIES, Results(), draft, run.params(Plot)))


if __name__ == "__main__":
    run_stage(main)
