"""Score the tokenizers that test K8 and K9."""

from pathlib import Path

import numpy as np

from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import CONTROLS, EPISODES, WEIGHTS
from rlclaims.artifacts.resamples import read_resamples
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.weights import read_weights
from rlclaims.iris.params import TokenizerParams
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks.controls.hypotheses import hypotheses, score_variant
from rlclaims.studies.codebooks.controls.params import VARIANTS, TrainControls
from rlclaims.studies.codebooks.controls.variants import build
from rlclaims.studies.codebooks.grounding.truth import Truth
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.params import Controls


def score(episodes: Path, limit: int, variant: str, model: Path, weights: np.ndarray) -> Arrays:
    params, state = read_weights(model, "tokenizer")
    tokenizer = build(variant, TokenizerParams(**params)).eval()
    tokenizer.load_state_dict(state)
    stored = Shards(episodes, "episodes")
    rows = subsample(len(stored), limit, np.random.default_rng(0))
    truth = Truth(*(stored.gather(name, rows) for name in Truth._fields))
    return score_variant(tokenizer, stored.gather("frames", rows), truth, weights)


def main(run: Stage) -> None:
    params, trained = run.params(Controls), run.params(TrainControls)
    weights = read_resamples(WEIGHTS)
    jobs = [
        (EPISODES.absolute(), params.frames, name, CONTROLS.absolute() / f"{name}-{n}.pt", weights)
        for name in VARIANTS
        for n in range(trained.seeds)
    ]
    scores = (read_arrays(path, "scores") for path in run.fan_out("scores", score, jobs))
    scored = {variant: [next(scores) for _ in range(trained.seeds)] for variant in VARIANTS}
    variants, gains = hypotheses(scored, trained.unseen)
    write_results("controls", estimates=estimates_table(gains), variants=variants)


if __name__ == "__main__":
    run_stage(main)
