"""A Grad-CAM heatmap for every token of every held-out frame."""

from pathlib import Path

from lightning_modules.predict import Heatmaps
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import EPISODES, HEATMAPS, MODELS
from rlclaims.artifacts.shards import Shards, write_shards
from rlclaims.codes.params import GradCam
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks.subject import load_subject


def shard(models: Path, episodes: Path, params: GradCam) -> Arrays:
    played = read_arrays(episodes, "episodes", ["frames", "tokens", "episode", "step"])
    maps = Heatmaps(load_subject(models).tokenizer, params).of(
        played.pop("frames"), played["tokens"]
    )
    return played | maps


def main(run: Stage) -> None:
    jobs = [
        (MODELS.absolute(), path, run.params(GradCam))
        for path in Shards(EPISODES, "episodes").paths
    ]
    peaks = write_shards(HEATMAPS, "heatmaps", run.fan_out("heatmaps", shard, jobs)).column("peaks")
    run.log({"heatmaps": peaks.size, "zero_share": float((peaks == 0).mean())})


if __name__ == "__main__":
    run_stage(main)
