"""Repeat K1 to K4 on a sample of frames, changing one open choice of the method at a time."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_modules.reading import measure_reading
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import EPISODES, INPUTS, MODELS, WEIGHTS
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.resamples import read_resamples
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.codes.cam import resolve_layer
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import encode
from rlclaims.device import accelerator
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import Estimate
from rlclaims.studies.codebooks import models
from rlclaims.studies.codebooks.method.reading import Sample
from rlclaims.studies.codebooks.model_params import Models
from rlclaims.studies.codebooks.params import Analyze, Embed, Sweep


def one_reading(
    model: tuple[Path, Path],
    sample: Sample,
    tokens: np.ndarray,
    cam: GradCam,
    embed: Embed,
    analyze: Analyze,
    resnet: Path,
    weights: np.ndarray,
) -> Arrays:
    found = measure_reading(
        models.load(*model), sample, tokens, cam, embed, analyze, resnet, weights
    )
    return {name: np.array(estimate) for name, estimate in found.estimates.items()}


def main(run: Stage) -> None:
    model = MODELS.absolute() / run.params(Models).judged, INPUTS.absolute()
    params, embed, tokenizer = run.params(Sweep), run.params(Embed), models.load(*model)
    cam = run.params(GradCam)
    cam = cam.model_copy(update={"layer": resolve_layer(tokenizer, cam.layer)})
    readings = params.readings(cam, embed, sorted(tokenizer.cam_layers()))
    stored, analyze = Shards(EPISODES, "episodes"), run.params(Analyze)
    episode = stored.column("episode")
    sample = Sample.of(partial(stored.gather, "frames"), episode, params.frames, params.seed)
    tokens, weights = encode(tokenizer, sample.frames), read_resamples(WEIGHTS)
    resnet = find_weights(embed.weights.name, embed.weights.sha256)
    jobs = [
        (model, sample, tokens, *reading, analyze, resnet, weights) for reading in readings.values()
    ]
    tables = [
        estimates_table({k: Estimate(*v) for k, v in read_arrays(path, "readings").items()}).assign(
            reading=name
        )
        for name, path in zip(
            readings, run.fan_out("readings", one_reading, jobs, accelerator()), strict=True
        )
    ]
    write_results("sweep", readings=pd.concat(tables))


if __name__ == "__main__":
    run_stage(main)
