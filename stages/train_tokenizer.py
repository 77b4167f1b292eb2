"""Take the shipped tokenizer, or train it anew by its recipe."""

import numpy as np
import pandas as pd

from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import TOKENIZER
from rlclaims.artifacts.tables import read_table, write_table
from rlclaims.iris import published
from rlclaims.iris.checkpoint import load_agent
from rlclaims.iris.play import Worlds
from rlclaims.iris.tokenizer import Tokenizer
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks import episodes, models
from rlclaims.studies.codebooks.controls.params import TrainTokenizer
from rlclaims.studies.codebooks.shipped import shipped

EPISODES_A_JOB = 20


def play(worlds: Worlds, seed: int, numbers: range) -> Arrays:
    return episodes.for_training(load_agent(shipped("agent.pt")), worlds, seed, numbers)


def played(run: Stage, worlds: Worlds, seed: int, count: int) -> list[np.ndarray]:
    starts = range(0, count, EPISODES_A_JOB)
    jobs = [(worlds, seed, range(count)[start : start + EPISODES_A_JOB]) for start in starts]
    parts = [read_arrays(part, "play") for part in run.fan_out("play", play, jobs)]
    return [np.concatenate([part[name] for part in parts]) for name in ("frames", "tiles")]


def train(run: Stage, params: TrainTokenizer) -> tuple[Tokenizer, pd.DataFrame]:
    from lightning_modules.controls import ControlTraining, Curve
    from rlclaims.iris.lpips import pretrained_lpips

    frames, tiles = played(run, Worlds.TRAINING, params.seed, params.episodes)
    unseen, _ = played(run, Worlds.EVALUATION, params.seed, params.unseen_episodes)
    run.stop_workers()
    curve = Curve(unseen, params.measure_every, lambda row: run.log(row, int(row["updates"])))
    lpips = pretrained_lpips() if params.loss.perceptual else None
    tokenizer = ControlTraining("plain", params, params.seed, lpips).fit(frames, tiles, curve)
    return tokenizer, pd.DataFrame(curve.rows)


def main(run: Stage) -> None:
    if (params := run.params(TrainTokenizer)).retrain:
        tokenizer, curve = train(run, params)
    else:
        tokenizer, curve = published.published_tokenizer(), read_table(published.CURVE)
    models.save_tokenizer(TOKENIZER / models.WEIGHTS, tokenizer)
    write_table(run.results / "training.csv", curve)


if __name__ == "__main__":
    run_stage(main)
