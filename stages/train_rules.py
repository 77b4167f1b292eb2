"""Train a user's own replay rules. Apart from `train_cer`, so that editing one reruns only this."""

from functools import partial
from pathlib import Path

from rlclaims.artifacts.arrays import Arrays
from rlclaims.artifacts.layout import INPUTS, replay_runs
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.cer.params import RULES, Arm, Experiment, TrainCer
from stages.replay_shards import run_shard, train_arms


def train_shard(folder: Path, experiment: Experiment, shard: Arm) -> Arrays:
    from rlclaims.studies.cer import own_rule  # only the workers need numba

    train = partial(own_rule.train, experiment, shard.algorithm, shard.learning, folder)
    return run_shard(train, shard)


def main(run: Stage) -> None:
    params = run.params(TrainCer)
    replay_runs(RULES, "", "").parent.mkdir(parents=True, exist_ok=True)  # even with no rules
    arms = [(name, a) for name in params.experiments for a in params.arms_in(name) if a.is_rule]
    if arms:
        train_arms(run, params.experiments, arms, partial(train_shard, INPUTS.absolute()))


if __name__ == "__main__":
    run_stage(main, "cer")
