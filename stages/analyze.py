"""Consistency and its nulls, t-SNE, frequency and co-occurrence; and the examples to show."""

from functools import partial

import numpy as np

from rlclaims.artifacts.arrays import write_arrays
from rlclaims.artifacts.crops import read_boxes, read_embeddings
from rlclaims.artifacts.layout import CROPS, EPISODES, HEATMAPS, MODELS, RESAMPLES, results
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.tables import write_json
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks.method import analysis, examples
from rlclaims.studies.codebooks.method.cooccurrence import Sightings
from rlclaims.studies.codebooks.method.measures import measure
from rlclaims.studies.codebooks.params import Analyze, Embed
from rlclaims.studies.codebooks.subject import load_subject


def main(run: Stage) -> None:
    params, shape = run.params(Analyze), load_subject(MODELS).shape
    heat, crops = Shards(HEATMAPS, "heatmaps"), read_boxes(CROPS)
    seen = Sightings.of(heat.column, shape.codes, run.params(Embed).counted)
    take, maps_at = partial(read_embeddings, CROPS), partial(heat.gather, "maps")

    found = measure(seen, maps_at, crops[crops["sampled"]], take, params)
    box_columns, box_estimates = analysis.box_null(found, params)
    pairs, pair_estimates = analysis.pairs(seen, crops, take, found, params)
    estimates = found.estimates | box_estimates | pair_estimates
    estimates |= analysis.frequency(seen, found.weights) | analysis.coverage(seen, found, params)
    shown = examples.pick(crops, found.codes, pairs, seen, np.random.default_rng(params.seed))
    frames, shown["picture"] = np.unique(shown["frame"], return_inverse=True)
    write_results(
        "analyze",
        estimates=estimates_table(estimates),
        codes=found.codes.join(box_columns),
        pairs=pairs,
        rates=analysis.rate_matrix(seen, pairs),
        partners=analysis.partners(seen),
        tsne=analysis.tsne_table(found, params.seed),
        examples=shown.assign(
            episode=seen.episode[shown["frame"]], step=heat.column("step")[shown["frame"]]
        ),
    )
    pictures = {
        "frames": Shards(EPISODES, "episodes").gather("frames", frames),
        "maps": (255 * maps_at(shown["frame"].to_numpy(), shown["position"].to_numpy()))
        .round()
        .astype(np.uint8),
        "tokens": seen.tokens[frames].reshape(-1, *shape.grid),
        "places": analysis.places(seen).reshape(-1, *shape.grid),
    }
    write_arrays(results("analyze") / "examples.npz", "examples", pictures)
    write_arrays(
        RESAMPLES, "resamples", {"consistency": found.test.score, "excess": found.test.excess}
    )
    write_json(results("analyze") / "sizes.json", analysis.sizes(seen, crops, take, params))


if __name__ == "__main__":
    run_stage(main)
