"""What one model's codes mean, by Crafter's true tiles; sanity checks of its maps; interventions."""

from functools import partial

from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.layout import EPISODES, GROUNDING, HEATMAPS, INPUTS, MODELS, SCORES, WEIGHTS
from rlclaims.artifacts.resamples import read_resamples
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.tables import write_table
from rlclaims.codes.params import GradCam
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks import models
from rlclaims.studies.codebooks.card import read_card
from rlclaims.studies.codebooks.grounding.concepts import Truth
from rlclaims.studies.codebooks.grounding.meaning import meaning
from rlclaims.studies.codebooks.grounding.probes import probe
from rlclaims.studies.codebooks.params import Ground


def main(run: Stage) -> None:
    params, stored, card = (
        run.params(Ground),
        Shards(EPISODES, "episodes"),
        read_card(MODELS / run.key),
    )
    tokenizer, shape = models.load(MODELS / run.key, INPUTS.absolute()), models.shape_of(card)
    tokens = Shards(HEATMAPS / run.key / card.readings[0], "heatmaps").column("tokens")
    truth, weights = Truth(*map(stored.column, Truth._fields)), read_resamples(WEIGHTS)
    frames_at = partial(stored.gather, "frames")
    scores = read_arrays(SCORES / run.key / f"{card.readings[0]}.npz", "resamples")
    probes = probe(tokenizer, tokens, truth, shape, frames_at, weights, run.params(GradCam), params)
    found = meaning(tokens, probes.untrained, truth, shape, scores, weights, params.min_support)
    for name, table in found.long_tables.items():
        write_table(GROUNDING / run.key / f"{name}.csv", table)
    write_results(
        f"ground/{run.key}",
        estimates=estimates_table(found.estimates),
        **found.tables,
        **probes.tables,
    )
    write_arrays(run.results / "examples.npz", "examples", probes.pictures)


if __name__ == "__main__":
    run_stage(main)
