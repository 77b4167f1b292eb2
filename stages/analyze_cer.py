"""The replay study's tables."""

from rlclaims.artifacts.arrays import read_arrays
from rlclaims.artifacts.layout import replay_runs
from rlclaims.artifacts.results import write_results
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.cer import analysis
from rlclaims.studies.cer.params import TrainCer


def main(run: Stage) -> None:
    tables = analysis.tables(
        run.params(TrainCer),
        lambda name, arm: read_arrays(replay_runs(*arm.file_key(name)), "runs"),
    )
    write_results("analyze_cer", **tables)


if __name__ == "__main__":
    run_stage(main, "cer")
