"""Crop each heatmap's regions, and embed the crops with ResNet-50."""

from pathlib import Path

import numpy as np
import pandas as pd

from lightning_modules.predict import Embeddings
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.crops import write_crops
from rlclaims.artifacts.layout import CROPS, EPISODES, HEATMAPS, MODELS
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.shards import Shards
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks.method import crops, selection
from rlclaims.studies.codebooks.method.cooccurrence import Sightings
from rlclaims.studies.codebooks.method.embedder import WIDTH
from rlclaims.studies.codebooks.params import Embed
from rlclaims.studies.codebooks.subject import load_subject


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
    seen = Sightings.of(heat.column, load_subject(MODELS).shape.codes, params.counted)
    boxes, todo = selection.select(boxes, seen, params.crops, np.random.default_rng(params.seed))

    weights = find_weights(params.weights.name, params.weights.sha256)
    jobs = [
        (path, todo[(a <= todo[:, 0]) & (todo[:, 0] < b)] - [a, 0, 0, 0, 0], weights, params)
        for path, (a, b) in zip(played.paths, spans, strict=True)
    ]
    vectors = (
        read_arrays(part, "embeddings")["vectors"]
        for part in run.fan_out("embeddings", embed_shard, jobs)
    )
    write_crops(CROPS, boxes.assign(step=heat.column("step")[boxes["frame"]]), vectors, WIDTH)
    run.log({"crops": int((boxes["code"] >= 0).sum()), "embedded": len(todo)})


if __name__ == "__main__":
    run_stage(main)
