"""Train every algorithm, reading and seed of one experiment."""

import numpy as np

from lightning_modules.dqn import train_seeds
from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.layout import replay_runs
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.cer.params import TrainCer

SEEDS_A_SHARD = 10


def main(run: Stage) -> None:
    params, name = run.params(TrainCer), str(run.key)
    shards = [
        [
            (
                params.experiments[name],
                arm.algorithm,
                arm.learning,
                arm.seeds[start : start + SEEDS_A_SHARD],
            )
            for start in range(0, len(arm.seeds), SEEDS_A_SHARD)
        ]
        for arm in params.arms
    ]
    jobs = list(dict.fromkeys(job for own in shards for job in own))  # readings share baselines
    files = dict(zip(jobs, run.fan_out("runs", train_seeds, jobs), strict=True))
    for arm, own in zip(params.arms, shards, strict=True):
        parts = [read_arrays(files[job], "runs") for job in own]
        runs = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        write_arrays(replay_runs(name, arm.reading, arm.algorithm), "runs", runs)
        run.log(
            {f"{arm.reading}/{arm.algorithm}/greedy_return": float(runs["greedy_return"].mean())}
        )


if __name__ == "__main__":
    run_stage(main, "cer")
