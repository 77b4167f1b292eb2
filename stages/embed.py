"""Crop the regions of one model's heatmaps, and embed a sample of the crops with ResNet-50."""

from pathlib import Path

import numpy as np
import pandas as pd

from lightning_modules.reading import box_embedder
from rlclaims.artifacts import embeddings
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.crops import writing_crops
from rlclaims.artifacts.layout import CROPS, EPISODES, HEATMAPS, MODELS
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.artifacts.shards import Shards
from rlclaims.device import accelerator
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks.card import read_card
from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.embedder import WIDTH
from rlclaims.studies.codebooks.params import Embed


def box_shard(heatmaps: Path, first_frame: int, params: Embed) -> Arrays:
    heat = read_arrays(heatmaps, "heatmaps")
    boxes = crops.find_boxes(heat["maps"], heat["tokens"], params.threshold, params.min_area)
    boxes["frame"] += first_frame
    return {name: boxes[name].to_numpy() for name in boxes}


def frames_of(shard: Path) -> np.ndarray:
    return read_arrays(shard, "episodes", ["frames"])["frames"]


def embed_shard(
    shard: Path, boxes: np.ndarray, keys: np.ndarray, params: Embed, resnet: Path
) -> Arrays:
    return {"keys": keys, "vectors": box_embedder(resnet, params)(frames_of(shard), boxes)}


def embed_reading(run: Stage, reading: str, params: Embed, library: embeddings.Library) -> None:
    played, heat = Shards(EPISODES, "episodes"), Shards(HEATMAPS / run.key / reading, "heatmaps")
    jobs = [
        (path, int(start), params) for path, start in zip(heat.paths, heat.starts, strict=False)
    ]
    parts = run.fan_out("boxes", box_shard, jobs)
    boxes = pd.concat(pd.DataFrame(read_arrays(part, "boxes")) for part in parts)
    boxes, todo = crops.sample(boxes, params.crops, params.seed)

    shard, todo[:, 0] = played.locate(todo[:, 0])
    keys = np.concatenate(
        [crops.keys(frames_of(path), todo[shard == s]) for s, path in enumerate(played.paths)]
    )
    distinct, first, picture = np.unique(keys, return_index=True, return_inverse=True)
    new = first[library.lacks(distinct)]
    resnet = find_weights(params.weights.name, params.weights.sha256)
    groups = [(played.paths[s], new[shard[new] == s]) for s in np.unique(shard[new])]
    work = {
        library.place_for(keys[own]): (path, todo[own], keys[own], params, resnet)
        for path, own in groups
    }
    run.fan_out(embeddings.KIND, embed_shard, work, accelerator())

    when = {name: heat.column(name)[boxes["frame"]] for name in ("episode", "step")}
    boxes = boxes.assign(**when, embedding=np.append(picture, -1)[boxes["embedding"]])
    with writing_crops(CROPS / run.key / reading, boxes, WIDTH) as vectors:
        library.fill(distinct, vectors)
    counts = {"crops": len(boxes), "pictures": len(distinct), "embedded": len(new)}
    run.log({f"{reading}/{name}": count for name, count in counts.items()})


def main(run: Stage) -> None:
    params = run.params(Embed)
    embedder = params.weights.sha256, params.crop_size, params.precision, accelerator()
    library = embeddings.Library(run.shared(*embedder))
    for reading in read_card(MODELS / run.key).readings:
        embed_reading(run, reading, params, library)


if __name__ == "__main__":
    run_stage(main)
