"""Train the plain, local (K8) and aligned (K9) tokenizers on the same frames."""

from itertools import product
from pathlib import Path

import numpy as np
import torch

from lightning_modules.controls import ControlTraining
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import CONTROLS, EPISODES
from rlclaims.artifacts.shards import Shards
from rlclaims.artifacts.weights import write_weights
from rlclaims.device import accelerator
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import held_out
from rlclaims.studies.codebooks.controls.params import VARIANTS, TrainControls


def train(episodes: Path, variant: str, seed: int, params: TrainControls) -> Arrays:
    stored = Shards(episodes, "episodes")
    rows = np.flatnonzero(~held_out(stored.column("episode")))
    rows = np.random.default_rng(0).permutation(rows)[: params.frames]
    tokenizer = ControlTraining(variant, params, seed).fit(
        stored.gather("frames", rows), stored.gather("tiles", rows)
    )
    return {name: tensor.numpy() for name, tensor in tokenizer.state_dict().items()}


def main(run: Stage) -> None:
    params = run.params(TrainControls)
    runs = list(product(VARIANTS, range(params.seeds)))
    parts = run.fan_out(
        "tokenizers", train, [(EPISODES.absolute(), *each, params) for each in runs], accelerator()
    )
    for (variant, seed), part in zip(runs, parts, strict=True):
        state = {name: torch.from_numpy(a) for name, a in read_arrays(part, "tokenizers").items()}
        write_weights(
            CONTROLS / f"{variant}-{seed}.pt", "tokenizer", params.tokenizer.model_dump(), state
        )


if __name__ == "__main__":
    run_stage(main)
