"""Play held-out episodes with the agent, replay the published ones, or read the user's."""

from pathlib import Path

from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import AGENT, EPISODES, INPUTS
from rlclaims.artifacts.shards import write_shards
from rlclaims.device import accelerator
from rlclaims.errors import UserError
from rlclaims.iris.checkpoint import load_agent
from rlclaims.iris.play import Actor
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks import episodes
from rlclaims.studies.codebooks.params import Collect
from rlclaims.studies.codebooks.recordings import read_recording, recordings
from rlclaims.studies.codebooks.shipped import shipped


def shard(file: Path, recorded: list[Path], numbers: range, params: Collect) -> Arrays:
    agent = load_agent(file).to(accelerator())
    if recorded:
        played = [read_recording(recorded[number]) for number in numbers]
    elif params.published:
        played = episodes.replay(read_arrays(shipped("episodes.npz"), "script"), numbers, params)
    else:
        actor = Actor(agent, len(numbers), params.temperature)
        played = episodes.play_held_out(actor, numbers, params)
    return episodes.shard(agent, played, numbers.start)


def main(run: Stage) -> None:
    params = run.params(Collect)
    recorded = recordings(INPUTS.absolute() / params.recordings) if params.recordings else []
    if recorded and len(recorded) != params.episodes:
        raise UserError(
            f"collect.episodes is {params.episodes}, and {INPUTS / str(params.recordings)} holds "
            f"{len(recorded)}. Set it to that."
        )
    jobs = [(AGENT.absolute(), recorded, numbers, params) for numbers in episodes.groups(params)]
    parts = run.fan_out("episodes", shard, jobs, accelerator())
    run.log({"frames": len(write_shards(EPISODES, "episodes", parts))})


if __name__ == "__main__":
    run_stage(main)
