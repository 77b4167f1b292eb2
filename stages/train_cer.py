"""Train the paper's algorithms under every reading and seed of one experiment."""

from functools import partial

from rlclaims.artifacts.arrays import Arrays
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.cer.params import Arm, Experiment, TrainCer
from stages.replay_shards import run_shard, train_arms


def train_shard(experiment: Experiment, shard: Arm) -> Arrays:
    from rlclaims.studies.cer import dqn  # only the workers need numba

    return run_shard(partial(dqn.train, experiment, shard.algorithm, shard.learning), shard)


def main(run: Stage) -> None:
    params, name = run.params(TrainCer), str(run.key)
    arms = [(name, arm) for arm in params.arms_in(name) if not arm.is_rule]
    train_arms(run, params.experiments, arms, train_shard)


if __name__ == "__main__":
    run_stage(main, "cer")
