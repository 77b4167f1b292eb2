"""Draw every figure from the small tables. Nothing is computed here."""

from rlclaims.artifacts.layout import REPORTS
from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import write_json
from rlclaims.figures.params import Plot
from rlclaims.figures.render import render
from rlclaims.pipeline.fanout import local_workers
from rlclaims.pipeline.stage import Stage, run_stage


def main(run: Stage) -> None:
    with local_workers(min(run.workers, 4)):
        exhibits = render(Results(), REPORTS, run.params(Plot))
    write_json(REPORTS / "exhibits.json", exhibits)
    for study in "codebooks", "cer", "iris":
        run.tracker.attach(run.run, REPORTS / study, study)


if __name__ == "__main__":
    run_stage(main)
