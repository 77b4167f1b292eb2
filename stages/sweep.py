"""Repeat K1, K2 and K4 on a sample of frames, changing one open choice of the method at a time."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_modules.reading import measure_reading
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import EPISODES, HEATMAPS, INPUTS, MODELS, WEIGHTS
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.resamples import read_resamples
from rlclaims.artifacts.results import estimates_table, write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.codes.cam import resolve_layer
from rlclaims.codes.params import GradCam
from rlclaims.codes.trial import has_forward_mode
from rlclaims.device import accelerator
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import Estimate
from rlclaims.studies.codebooks import models
from rlclaims.studies.codebooks.method.reading import Sample
from rlclaims.studies.codebooks.model_params import ENCODER, Models
from rlclaims.studies.codebooks.params import Analyze, Embed, Sweep


def one_reading(model: tuple[Path, Path], *arguments: Any) -> Arrays:
    found = measure_reading(models.load(*model), *arguments)
    return {name: np.array(estimate) for name, estimate in found.estimates.items()}


def main(run: Stage) -> None:
    params, embed, name = run.params(Sweep), run.params(Embed), run.params(Models).judged
    model = MODELS.absolute() / name, INPUTS.absolute()
    tokenizer, cam = models.load(*model), run.params(GradCam)
    cam = cam.model_copy(update={"layer": resolve_layer(tokenizer, cam.layer)})
    if not has_forward_mode(tokenizer):
        print("The sweep leaves out the error targets: render has no forward-mode derivative.")
        targets = tuple(name for name in params.input_targets if not name.endswith("_error"))
        params = params.model_copy(update={"input_targets": targets})
    readings = params.readings(cam, embed, sorted(tokenizer.cam_layers()))
    heat = Shards(HEATMAPS / name / ENCODER, "heatmaps")
    frames_at = partial(Shards(EPISODES, "episodes").gather, "frames")
    sample = Sample.of(frames_at, heat.column("tokens"), heat.column("episode"), params)
    resnet = find_weights(embed.weights.name, embed.weights.sha256)
    shared = run.params(Analyze), resnet, read_resamples(WEIGHTS)
    jobs = [(model, sample, *reading, *shared) for reading in readings.values()]
    parts = run.fan_out("readings", one_reading, jobs, accelerator())
    tables = [
        estimates_table({k: Estimate(*v) for k, v in read_arrays(part, "readings").items()}).assign(
            reading=reading, layer=taken.layer, target=taken.target
        )
        for (reading, (taken, _)), part in zip(readings.items(), parts, strict=True)
    ]
    write_results("sweep", readings=pd.concat(tables))


if __name__ == "__main__":
    run_stage(main)
