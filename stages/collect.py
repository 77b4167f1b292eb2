"""Play held-out episodes with the trained agent."""

from pathlib import Path

from rlclaims.artifacts.arrays import Arrays
from rlclaims.artifacts.layout import EPISODES, MODELS
from rlclaims.artifacts.shards import write_shards
from rlclaims.iris.precision import accelerator
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks import episodes
from rlclaims.studies.codebooks.params import Collect
from rlclaims.studies.codebooks.subject import load_subject


def shard(models: Path, numbers: range, params: Collect) -> Arrays:
    return episodes.collect(load_subject(models, accelerator()), numbers, params)


def main(run: Stage) -> None:
    params = run.params(Collect)
    jobs = [(MODELS.absolute(), numbers, params) for numbers in episodes.groups(params)]
    stored = write_shards(EPISODES, "episodes", run.fan_out("episodes", shard, jobs))
    run.log({"frames": len(stored)})


if __name__ == "__main__":
    run_stage(main)
