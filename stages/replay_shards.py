"""What the two stages that train replay runs share: a few seeds a job, and a file for each arm."""

from collections.abc import Callable

import numpy as np

from rlclaims.artifacts.arrays import Arrays, read_arrays, write_arrays
from rlclaims.artifacts.layout import replay_runs
from rlclaims.pipeline.stage import Stage
from rlclaims.studies.cer.params import Arm, Experiment

SEEDS_A_SHARD = 25


def train_arms(
    run: Stage,
    experiments: dict[str, Experiment],
    arms: list[tuple[str, Arm]],
    train_shard: Callable[[Experiment, Arm], Arrays],
) -> None:
    """Each arm comes with the name of the experiment that it runs in."""
    shards = {
        (name, arm): [
            (experiments[name], arm._replace(reading="", seeds=arm.seeds[at : at + SEEDS_A_SHARD]))
            for at in range(0, len(arm.seeds), SEEDS_A_SHARD)
        ]
        for name, arm in arms
    }
    # Readings share their baselines' runs.
    jobs = list(dict.fromkeys(shard for own in shards.values() for shard in own))
    files = dict(zip(jobs, run.fan_out("runs", train_shard, list(jobs)), strict=True))
    for (name, arm), own in shards.items():
        parts = [read_arrays(files[shard], "runs") for shard in own]
        runs = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        write_arrays(replay_runs(*(key := arm.file_key(name))), "runs", runs)
        metric = "/".join([*key[not arm.is_rule :], "greedy_return"])
        run.log({metric: float(runs["greedy_return"].mean())})
