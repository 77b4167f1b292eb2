"""What one model's codes mean, by Crafter's true tiles, and the tests that run the model."""

from functools import partial

import numpy as np

from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.layout import EPISODES, GROUNDING, HEATMAPS, INPUTS, MODELS, SCORES, WEIGHTS
from rlclaims.artifacts.resamples import read_resamples
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.tables import write_table
from rlclaims.codes.params import GradCam
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import estimate
from rlclaims.studies.codebooks import models
from rlclaims.studies.codebooks.card import read_card
from rlclaims.studies.codebooks.grounding.baselines import baselines
from rlclaims.studies.codebooks.grounding.meaning import meaning
from rlclaims.studies.codebooks.grounding.own_code import own_code
from rlclaims.studies.codebooks.grounding.probes import check_sanity, intervene
from rlclaims.studies.codebooks.grounding.truth import Tokenized, Truth
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.params import Ground


def main(run: Stage) -> None:
    params, card = run.params(Ground), read_card(MODELS / run.key)
    tokenizer, shape = models.load(MODELS / run.key, INPUTS.absolute()), models.shape_of(card)
    stored, weights = Shards(EPISODES, "episodes"), read_resamples(WEIGHTS)
    tokens = Shards(HEATMAPS / run.key / card.readings[0], "heatmaps").column("tokens")
    truth, frames_at = Truth(*map(stored.column, Truth._fields)), partial(stored.gather, "frames")
    scores = read_arrays(SCORES / run.key / f"{card.readings[0]}.npz", "resamples")

    def sample(size: int) -> Tokenized:
        rows = subsample(len(tokens), size, np.random.default_rng(params.seed))
        return Tokenized(frames_at(rows), tokens[rows], truth.at(rows), shape, weights)

    found = meaning(tokens, truth, shape, scores, weights, params.min_support)
    replicates = own_code(tokenizer, sample(params.decoded_frames))
    changes, swaps = intervene(tokenizer, tokens, truth, shape, frames_at, weights, params)
    estimates = found.estimates | {name: estimate(each) for name, each in replicates.items()}
    tables = found.tables | {"estimates": estimates_table(estimates), "interventions": changes}
    if not card.is_control:  # which has no encoder to randomize
        cam = run.params(GradCam)
        tables["sanity"] = check_sanity(tokenizer, sample(params.frames), cam, params)
        tables["f1"] = baselines(tokenizer, sample(params.baseline_frames), params)
    write_results(f"ground/{run.key}", **tables)
    write_arrays(run.results / "examples.npz", "examples", {"swaps": swaps})
    write_arrays(run.results / "replicates.npz", "examples", replicates)
    for name, table in found.long_tables.items():
        write_table(GROUNDING / run.key / f"{name}.csv", table)


if __name__ == "__main__":
    run_stage(main)
