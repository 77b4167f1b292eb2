"""Score the K8 and K9 tokenizers, and put the positive control through the whole method."""

from pathlib import Path

import numpy as np

from lightning_modules.reading import Sample, measure_reading
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import CONTROLS, EPISODES
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.weights import read_weights
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import check_tokenizer, encode, squared_errors
from rlclaims.iris.health import psnr
from rlclaims.iris.params import TokenizerParams
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import estimate, held_out, rank_correlation, resampling_weights
from rlclaims.studies.codebooks.controls.params import VARIANTS, TrainControls
from rlclaims.studies.codebooks.controls.tile_tokenizer import TileTokenizer
from rlclaims.studies.codebooks.controls.variants import build
from rlclaims.studies.codebooks.grounding import ground_truth, readout
from rlclaims.studies.codebooks.grounding.concepts import Grounding, Truth
from rlclaims.studies.codebooks.method.crops import subsample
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
    frames, truth = load(episodes, limit)
    tokens, shape, held = (
        encode(tokenizer, frames),
        check_tokenizer(tokenizer),
        held_out(truth.episode),
    )
    errors = squared_errors(tokenizer, frames[held], tokens[held], shape)
    return {
        "f1": ground_truth.tile_f1(tokens, truth, shape, weights),
        "psnr": psnr(errors, truth.episode[held], weights),
    }


def main(run: Stage) -> None:
    params, trained, analyze = run.params(Controls), run.params(TrainControls), run.params(Analyze)
    sweep, embed = run.params(Sweep), run.params(Embed)
    sample = Sample.of(Shards(EPISODES, "episodes"), sweep.frames // 5 + 1, sweep.seed)
    weights = resampling_weights(sample.episodes, analyze.resamples)
    jobs = [
        (
            EPISODES.absolute(),
            params.frames,
            variant,
            (CONTROLS / f"{variant}-{seed}.pt").absolute(),
            weights,
        )
        for variant in VARIANTS
        for seed in range(trained.seeds)
    ]
    scores = (read_arrays(path, "scores") for path in run.fan_out("scores", score, jobs))
    scored = {variant: [next(scores) for _ in range(trained.seeds)] for variant in VARIANTS}
    variants, estimates = ground_truth.hypotheses(scored, trained.unseen)
    run.stop_workers()

    frames, truth = load(EPISODES, params.frames)
    control = TileTokenizer(frames[~held_out(truth.episode)], params.tile_codes)
    tokens, shape = encode(control, frames), check_tokenizer(control)
    f1 = ground_truth.tile_f1(tokens, truth, shape, weights)
    grounding = Grounding(tokens, truth, shape, weights, run.params(Ground).min_support)
    meanings, gains = grounding.meanings()
    cam = run.params(GradCam).model_copy(update={"layer": None})
    resnet = find_weights(embed.weights.name, embed.weights.sha256)
    found = measure_reading(control, sample, cam, sweep.scaled_down(embed), analyze, resnet)
    positive = found.estimates | {
        "macro_f1": estimate(readout.macro(f1)),
        "meaning_tracks_consistency": estimate(rank_correlation(found.test.score, gains)),
        "meaning_tracks_excess": estimate(rank_correlation(found.test.excess, gains)),
    }
    write_results(
        "controls",
        estimates=estimates_table(estimates | {f"positive_{k}": v for k, v in positive.items()}),
        variants=variants,
        f1=ground_truth.f1_table({"positive control": f1}),
        best_codes=ground_truth.best_codes_table({"positive control": grounding}),
        codes=found.codes.merge(meanings)[
            ["code", "crops", "consistency", "excess", "concept", "gain"]
        ],
    )


if __name__ == "__main__":
    run_stage(main)
