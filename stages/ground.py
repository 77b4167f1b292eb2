"""What the codes mean, by Crafter's true tiles; sanity checks of the maps; interventions."""

import numpy as np
import pandas as pd

from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.layout import EPISODES, GROUNDING, MODELS, RESAMPLES, results
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.tables import write_table
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import encode
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import estimate, rank_correlation, resampling_weights
from rlclaims.studies.codebooks.grounding import ground_truth, interventions, readout, sanity
from rlclaims.studies.codebooks.grounding.concepts import Grounding, Truth
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.params import Analyze, Ground
from rlclaims.studies.codebooks.subject import load_subject


def main(run: Stage) -> None:
    params, stored = run.params(Ground), Shards(EPISODES, "episodes")
    tokenizer, shape, _ = load_subject(MODELS)
    tokens, truth = stored.column("tokens"), Truth(*map(stored.column, Truth._fields))
    weights = resampling_weights(truth.episode.max() + 1, run.params(Analyze).resamples)
    rng = np.random.default_rng(params.seed)
    rows = subsample(len(stored), params.frames, rng)
    frames, episode = stored.gather("frames", rows), truth.episode[rows]

    fresh = sanity.untrained(tokenizer, frames, params.seed)
    readers = {
        "model": tokens,
        "untrained": np.concatenate(
            [encode(fresh, shard["frames"]) for shard in stored.each("frames")]
        ),
        "position alone": np.zeros_like(tokens),
    }
    f1 = {name: ground_truth.tile_f1(t, truth, shape, weights) for name, t in readers.items()}
    groundings = {
        name: Grounding(readers[name], truth, shape, weights, params.min_support)
        for name in ("model", "untrained")
    }
    grounding = groundings["model"]
    meanings, gains = grounding.meanings()
    estimates = grounding.estimates(ground_truth.predicted(f1["model"], f1["position alone"]))
    estimates |= {
        f"macro_f1_{name.split()[0]}": estimate(readout.macro(v)) for name, v in f1.items()
    }
    for name, scores in read_arrays(RESAMPLES, "resamples").items():
        estimates[f"meaning_tracks_{name}"] = estimate(rank_correlation(scores, gains))

    swaps = interventions.swap_tokens(tokenizer, tokens, shape, params.swaps_per_code, rng)
    edits = interventions.edit_tiles(tokenizer, frames, truth.tiles[rows], shape, rng)
    checks = sanity.check_maps(
        tokenizer, frames, tokens[rows], shape, run.params(GradCam), params.seed
    )
    by_code, by_position = grounding.tables()
    write_table(GROUNDING / "codes.csv", by_code)
    write_table(GROUNDING / "codes_at_positions.csv", by_position)
    write_results(
        "ground",
        estimates=estimates_table(estimates),
        f1=ground_truth.f1_table(f1),
        best_codes=ground_truth.best_codes_table(groundings),
        meanings=meanings,
        concepts=ground_truth.top_concepts(by_code),
        sanity=ground_truth.means_table(checks, episode, weights),
        interventions=pd.concat(
            [
                ground_truth.means_table(
                    ground_truth.swap_shares(swaps), truth.episode[swaps.frame], weights
                ),
                ground_truth.means_table(ground_truth.edit_shares(*edits), episode, weights),
            ]
        ),
    )
    write_arrays(
        results("ground") / "examples.npz",
        "examples",
        {"swaps": ground_truth.swap_maps(swaps, tokens, shape.codes)},
    )


if __name__ == "__main__":
    run_stage(main)
