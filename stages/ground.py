"""What the codes mean, by Crafter's true tiles; sanity checks of the maps; interventions."""

from functools import partial

from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.layout import (
    EPISODES,
    GROUNDING,
    MODELS,
    RESAMPLES,
    results,
)
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.tables import write_table
from rlclaims.codes.params import GradCam
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import resampling_weights
from rlclaims.studies.codebooks.grounding.concepts import Truth
from rlclaims.studies.codebooks.grounding.meaning import meaning
from rlclaims.studies.codebooks.grounding.probes import probe
from rlclaims.studies.codebooks.params import Analyze, Ground
from rlclaims.studies.codebooks.subject import load_subject


def main(run: Stage) -> None:
    params, stored = run.params(Ground), Shards(EPISODES, "episodes")
    tokenizer, shape, _ = load_subject(MODELS)
    tokens, truth = stored.column("tokens"), Truth(*map(stored.column, Truth._fields))
    weights = resampling_weights(truth.episode.max() + 1, run.params(Analyze).resamples)
    frames_at, scores = partial(stored.gather, "frames"), read_arrays(RESAMPLES, "resamples")
    probes = probe(tokenizer, tokens, truth, shape, frames_at, weights, run.params(GradCam), params)
    found = meaning(tokens, probes.untrained, truth, shape, scores, weights, params.min_support)
    for name, table in found.long_tables.items():
        write_table(GROUNDING / f"{name}.csv", table)
    write_results(
        "ground", estimates=estimates_table(found.estimates), **found.tables, **probes.tables
    )
    write_arrays(results("ground") / "examples.npz", "examples", probes.pictures)


if __name__ == "__main__":
    run_stage(main)
