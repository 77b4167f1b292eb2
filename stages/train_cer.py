"""Train the paper's algorithms under every reading and seed of one experiment."""

from functools import partial

import numpy as np

from rlclaims.artifacts.arrays import Arrays, read_arrays, write_arrays
from rlclaims.artifacts.layout import replay_runs
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.cer.params import Arm, Experiment, TrainCer

SEEDS_A_SHARD = 25


def train_shard(experiment: Experiment, shard: Arm) -> Arrays:
    # Only the workers need these, which take seconds to import.
    from lightning_modules.dqn import train_seeds
    from rlclaims.studies.cer import dqn

    runs = train_seeds(partial(dqn.train, experiment, shard.algorithm, shard.learning), shard.seeds)
    return {name: rows for name, rows in runs.items() if shard.probed or name != "action_values"}


def main(run: Stage) -> None:
    params, name = run.params(TrainCer), str(run.key)
    shards = {
        arm: [
            arm._replace(reading="", seeds=arm.seeds[start : start + SEEDS_A_SHARD])
            for start in range(0, len(arm.seeds), SEEDS_A_SHARD)
        ]
        for arm in params.arms_in(name)
    }
    # Readings share their baselines' runs.
    distinct = list(dict.fromkeys(shard for own in shards.values() for shard in own))
    jobs = [(params.experiments[name], shard) for shard in distinct]
    files = dict(zip(distinct, run.fan_out("runs", train_shard, jobs), strict=True))
    for arm, own in shards.items():
        parts = [read_arrays(files[shard], "runs") for shard in own]
        runs = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        write_arrays(replay_runs(name, arm.reading, arm.algorithm), "runs", runs)
        run.log(
            {f"{arm.reading}/{arm.algorithm}/greedy_return": float(runs["greedy_return"].mean())}
        )


if __name__ == "__main__":
    run_stage(main, "cer")
