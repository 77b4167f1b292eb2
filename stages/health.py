"""Measure the agent on the held-out episodes, beside its blind twin and simpler predictors."""

from functools import partial

import numpy as np

from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.layout import AGENT, EPISODES, WEIGHTS, results
from rlclaims.artifacts.resamples import read_resamples
from rlclaims.artifacts.results import write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.iris.checkpoint import load_agent
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks import episodes, health
from rlclaims.studies.codebooks.params import Collect


def main(run: Stage) -> None:
    params, stored = run.params(Collect), Shards(EPISODES, "episodes")
    agent = load_agent(AGENT)
    tokens, steps = stored.column("tokens"), {name: stored.column(name) for name in health.COLUMNS}
    weights, frames_at = (
        read_resamples(WEIGHTS),
        partial(stored.gather, "frames"),
    )
    blind = np.full(weights.shape[1], np.nan)
    if not params.recordings:
        jobs = [(steps["actions"], numbers, params) for numbers in episodes.groups(params)]
        parts = run.fan_out("blind", health.blind_twin, jobs)
        blind = np.concatenate([read_arrays(path, "blind")["returns"] for path in parts])
    found = health.assess(agent, tokens, steps, frames_at, blind, weights, params.seed)
    write_results("health", **found.tables)
    write_arrays(results("health") / "examples.npz", "examples", found.pictures)


if __name__ == "__main__":
    run_stage(main)
