"""What the two stages that train replay runs share: a few seeds a job, and a file for each arm."""

import gc
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from rlclaims.artifacts.arrays import Arrays, read_arrays, write_arrays
from rlclaims.artifacts.layout import replay_runs
from rlclaims.studies.cer.params import Arm, Experiment

if TYPE_CHECKING:
    from rlclaims.pipeline.stage import Stage

SEEDS_A_SHARD = 25


def run_shard(train_seed: Callable[[int], Arrays], shard: Arm) -> Arrays:
    # Lightning takes seconds to import, and only the workers need it.
    from lightning_modules.dqn import train_seeds

    if not gc.isenabled():  # importing `stages` paused it, to speed the imports
        gc.freeze()
        gc.enable()
    runs = train_seeds(train_seed, shard.seeds)
    return {name: rows for name, rows in runs.items() if shard.probed or name != "action_values"}


def train_arms(
    run: "Stage",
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
