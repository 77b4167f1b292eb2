"""Play held-out episodes with the agent, or replay the published ones."""

from pathlib import Path

from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import AGENT, EPISODES
from rlclaims.artifacts.shards import write_shards
from rlclaims.device import accelerator
from rlclaims.iris.checkpoint import load_agent
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks import episodes
from rlclaims.studies.codebooks.params import Collect
from rlclaims.studies.codebooks.shipped import shipped


def shard(agent: Path, numbers: range, params: Collect) -> Arrays:
    script = read_arrays(shipped("episodes.npz"), "script") if params.published else None
    return episodes.collect(load_agent(agent).to(accelerator()), numbers, params, script)


def main(run: Stage) -> None:
    params = run.params(Collect)
    jobs = [(AGENT.absolute(), numbers, params) for numbers in episodes.groups(params)]
    parts = run.fan_out("episodes", shard, jobs, accelerator())
    run.log({"frames": len(write_shards(EPISODES, "episodes", parts))})


if __name__ == "__main__":
    run_stage(main)
