"""Score the K8 and K9 tokenizers, and put the positive control through the whole method."""

from functools import partial
from pathlib import Path

import numpy as np

from lightning_modules.reading import measure_reading
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import CONTROLS, EPISODES, WEIGHTS
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.resamples import read_resamples
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.weights import read_weights
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import encode
from rlclaims.iris.params import TokenizerParams
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks.controls.hypotheses import hypotheses, score_variant
from rlclaims.studies.codebooks.controls.params import VARIANTS, TrainControls
from rlclaims.studies.codebooks.controls.positive import positive_control
from rlclaims.studies.codebooks.controls.variants import build
from rlclaims.studies.codebooks.grounding.concepts import Truth
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.method.reading import Sample
from rlclaims.studies.codebooks.params import Analyze, Controls, Embed, Ground, Sweep


def load(episodes: Path, limit: int) -> tuple[np.ndarray, Truth]:
    stored = Shards(episodes, "episodes")
    rows = subsample(len(stored), limit, np.random.default_rng(0))
    return stored.gather("frames", rows), Truth(
        *(stored.gather(name, rows) for name in Truth._fields)
    )


def score(episodes: Path, limit: int, variant: str, model: Path, weights: np.ndarray) -> Arrays:
    params, state = read_weights(model, "tokenizer")
    tokenizer = build(variant, TokenizerParams(**params)).eval()
    tokenizer.load_state_dict(state)
    return score_variant(tokenizer, *load(episodes, limit), weights)


def main(run: Stage) -> None:
    params, trained, analyze = run.params(Controls), run.params(TrainControls), run.params(Analyze)
    stored = Shards(EPISODES, "episodes")
    episode = stored.column("episode")
    weights = read_resamples(WEIGHTS)
    jobs = [
        (EPISODES.absolute(), params.frames, name, CONTROLS.absolute() / f"{name}-{n}.pt", weights)
        for name in VARIANTS
        for n in range(trained.seeds)
    ]
    scores = (read_arrays(path, "scores") for path in run.fan_out("scores", score, jobs))
    scored = {variant: [next(scores) for _ in range(trained.seeds)] for variant in VARIANTS}
    variants, gains = hypotheses(scored, trained.unseen)
    run.stop_workers()

    sweep, embed = run.params(Sweep), run.params(Embed)
    size = sweep.frames // 5 + 1  # the positive control has five times the tokens in a frame
    sample = Sample.of(partial(stored.gather, "frames"), episode, size, sweep.seed)
    method = partial(
        measure_reading,
        cam=run.params(GradCam).model_copy(update={"layer": None}),
        embed=sweep.scaled_down(embed),
        analyze=analyze,
        resnet=find_weights(embed.weights.name, embed.weights.sha256),
        weights=weights,
    )
    tables, positive = positive_control(
        *load(EPISODES, params.frames),
        params.tile_codes,
        lambda control: method(control, sample, encode(control, sample.frames)),
        weights,
        run.params(Ground).min_support,
    )
    write_results(
        "controls", estimates=estimates_table(gains | positive), variants=variants, **tables
    )


if __name__ == "__main__":
    run_stage(main)
