"""One model's consistency and its null, t-SNE, frequency and co-occurrence; and what to show."""

from functools import partial
from pathlib import Path

from lightning_modules.reading import box_embedder
from rlclaims.artifacts.arrays import write_arrays
from rlclaims.artifacts.crops import read_boxes, read_embeddings
from rlclaims.artifacts.layout import CROPS, EPISODES, HEATMAPS, MODELS, SCORES, WEIGHTS
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.resamples import read_resamples
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.tables import write_json
from rlclaims.pipeline.fanout import one_thread
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks.card import Card, read_card
from rlclaims.studies.codebooks.method.analysis import analyze
from rlclaims.studies.codebooks.method.extras import with_extras
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.params import Analyze, Embed
from rlclaims.studies.codebooks.thresholds import PAPER_NONZERO


def analyze_reading(run: Stage, card: Card, reading: str) -> None:
    params, embed, own = run.params(Analyze), run.params(Embed), Path(run.key, reading)
    heat, played = Shards(HEATMAPS / own, "heatmaps"), Shards(EPISODES, "episodes")
    frames_at, maps_at = partial(played.gather, "frames"), partial(heat.gather, "maps")
    occurrences = Occurrences.of(heat.column, card.codes, embed.counted)
    thinned = occurrences.thinned(PAPER_NONZERO, params.seed)
    embedder = box_embedder(find_weights(embed.weights.name, embed.weights.sha256), embed)
    stored = read_boxes(CROPS / own), partial(read_embeddings, CROPS / own)
    crops = with_extras(*stored, [occurrences, thinned], frames_at, embedder, embed.seed)
    step, weights = heat.column("step"), read_resamples(WEIGHTS)
    found = analyze(
        occurrences, thinned, step, card.grid, frames_at, maps_at, *crops, weights, params
    )
    write_results(f"analyze/{own}", estimates=estimates_table(found.estimates), **found.tables)
    write_arrays(run.results / reading / "examples.npz", "examples", found.pictures)
    write_json(run.results / reading / "sizes.json", found.sizes)
    write_arrays(SCORES / run.key / f"{reading}.npz", "resamples", found.scores)


def main(run: Stage) -> None:
    card = read_card(MODELS / run.key)
    with one_thread():
        for reading in card.readings:
            analyze_reading(run, card, reading)


if __name__ == "__main__":
    run_stage(main)
