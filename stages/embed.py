"""Crop each heatmap's regions, and embed a uniform sample of the crops with ResNet-50."""

from pathlib import Path

import numpy as np
import pandas as pd

from lightning_modules.predict import Embeddings
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.crops import write_crops
from rlclaims.artifacts.layout import CROPS, EPISODES, HEATMAPS
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.shards import Shards
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.embedder import WIDTH
from rlclaims.studies.codebooks.params import Embed


def box_shard(heatmaps: Path, first_frame: int, params: Embed) -> Arrays:
    heat = read_arrays(heatmaps, "heatmaps")
    boxes = crops.find_boxes(heat["maps"], heat["tokens"], params.threshold, params.min_area)
    boxes["frame"] += first_frame
    return {name: boxes[name].to_numpy() for name in boxes}


def embed_shard(episodes: Path, boxes: np.ndarray, weights: Path, params: Embed) -> Arrays:
    frames = read_arrays(episodes, "episodes", ["frames"])["frames"]
    return {"vectors": Embeddings(weights, params.precision).of(frames, boxes, params.crop_size)}


def main(run: Stage) -> None:
    params = run.params(Embed)
    played, heat = Shards(EPISODES, "episodes"), Shards(HEATMAPS, "heatmaps")
    spans = list(zip(heat.starts[:-1].tolist(), heat.starts[1:].tolist(), strict=True))
    parts = run.fan_out(
        "boxes",
        box_shard,
        [(path, a, params) for path, (a, _) in zip(heat.paths, spans, strict=True)],
    )
    boxes = pd.concat(pd.DataFrame(read_arrays(part, "boxes")) for part in parts)
    boxes, todo = crops.sample(boxes, params.crops, params.seed)

    weights = find_weights(params.weights.name, params.weights.sha256)
    jobs = [
        (path, todo[(a <= todo[:, 0]) & (todo[:, 0] < b)] - [a, 0, 0, 0, 0], weights, params)
        for path, (a, b) in zip(played.paths, spans, strict=True)
    ]
    vectors = (
        read_arrays(part, "embeddings")["vectors"]
        for part in run.fan_out("embeddings", embed_shard, jobs)
    )
    when = {name: heat.column(name)[boxes["frame"]] for name in ("episode", "step")}
    write_crops(CROPS, boxes.assign(**when), vectors, WIDTH)
    run.log({"crops": len(boxes), "embedded": len(todo)})


if __name__ == "__main__":
    run_stage(main)
