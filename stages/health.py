"""Measure the model on the held-out episodes, beside its blind twin and simpler predictors."""

from functools import partial

import numpy as np

from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.layout import AGENT, EPISODES, results
from rlclaims.artifacts.results import write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.codes.protocol import check_tokenizer
from rlclaims.iris.checkpoint import load_agent
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import resampling_weights
from rlclaims.studies.codebooks import episodes, health
from rlclaims.studies.codebooks.params import Collect

DRAWS = 2000


def main(run: Stage) -> None:
    params, stored = run.params(Collect), Shards(EPISODES, "episodes")
    agent = load_agent(AGENT)
    tokenizer, shape = agent.tokenizer, check_tokenizer(agent.tokenizer)
    tokens, steps = stored.column("tokens"), {name: stored.column(name) for name in health.COLUMNS}
    weights, frames_at = (
        resampling_weights(params.episodes, DRAWS),
        partial(stored.gather, "frames"),
    )
    jobs = [(steps["actions"], numbers, params) for numbers in episodes.groups(params)]
    parts = run.fan_out("blind", health.blind_twin, jobs)
    blind = np.concatenate([read_arrays(path, "blind")["returns"] for path in parts])
    found = health.assess(
        tokenizer, agent, tokens, shape, steps, frames_at, blind, weights, params.seed
    )
    write_results("health", **found.tables)
    write_arrays(results("health") / "examples.npz", "examples", found.pictures)


if __name__ == "__main__":
    run_stage(main)
