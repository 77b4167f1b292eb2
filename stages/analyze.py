"""Consistency and its nulls, t-SNE, frequency and co-occurrence; and the examples to show."""

from functools import partial

from lightning_modules.reading import box_embedder
from rlclaims.artifacts.arrays import write_arrays
from rlclaims.artifacts.crops import read_boxes, read_embeddings
from rlclaims.artifacts.layout import (
    CROPS,
    EPISODES,
    HEATMAPS,
    MODELS,
    RESAMPLES,
    results,
)
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.tables import write_json
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import resampling_weights
from rlclaims.studies.codebooks.method.analysis import analyze
from rlclaims.studies.codebooks.method.extras import with_extras
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.params import Analyze, Embed
from rlclaims.studies.codebooks.subject import load_subject


def main(run: Stage) -> None:
    params, embed, shape = run.params(Analyze), run.params(Embed), load_subject(MODELS).shape
    heat, frames_at = (
        Shards(HEATMAPS, "heatmaps"),
        partial(Shards(EPISODES, "episodes").gather, "frames"),
    )
    occurrences = Occurrences.of(heat.column, shape.codes, embed.counted)
    weights = resampling_weights(occurrences.episodes, params.resamples)
    embedder = box_embedder(find_weights(embed.weights.name, embed.weights.sha256), embed)
    stored = read_boxes(CROPS), partial(read_embeddings, CROPS)
    crops = with_extras(*stored, occurrences, frames_at, embedder, embed.seed)
    step, maps_at = heat.column("step"), partial(heat.gather, "maps")
    found = analyze(occurrences, step, shape, frames_at, maps_at, *crops, weights, params)
    write_results("analyze", estimates=estimates_table(found.estimates), **found.tables)
    write_arrays(results("analyze") / "examples.npz", "examples", found.pictures)
    write_arrays(RESAMPLES, "resamples", found.scores)
    write_json(results("analyze") / "sizes.json", found.sizes)


if __name__ == "__main__":
    run_stage(main)
