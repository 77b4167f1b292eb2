"""Draw the resamples of the episodes, once, so that all measures and models can be paired."""

from rlclaims.artifacts.layout import EPISODES, WEIGHTS
from rlclaims.artifacts.resamples import write_resamples
from rlclaims.artifacts.shards import Shards
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import resampling_weights
from rlclaims.studies.codebooks.params import Analyze


def main(run: Stage) -> None:
    episodes = Shards(EPISODES, "episodes").column("episode").max() + 1
    write_resamples(WEIGHTS, resampling_weights(episodes, run.params(Analyze).resamples))


if __name__ == "__main__":
    run_stage(main)
