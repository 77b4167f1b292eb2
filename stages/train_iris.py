"""Train IRIS on Crafter, or take a trained agent in its place."""

import hashlib

import pandas as pd

from lightning_modules.iris import IrisTraining, Row
from rlclaims.artifacts.layout import AGENT, INPUTS, results
from rlclaims.artifacts.tables import write_json, write_table
from rlclaims.envs.crafter import Crafter
from rlclaims.iris.checkpoint import load_crafter_agent, save_agent
from rlclaims.iris.lpips import pretrained_lpips
from rlclaims.iris.params import TrainIris
from rlclaims.pipeline.progress import progress
from rlclaims.pipeline.stage import Stage, run_stage


def train(run: Stage, params: TrainIris) -> IrisTraining:
    lpips = pretrained_lpips() if params.tokenizer_loss.perceptual else None
    workers = min(max(run.workers // params.devices, 1), params.collection.envs)
    training = IrisTraining(params, Crafter, run.resume, workers=workers, lpips=lpips)
    run.tracker.log(run.run, [(int(row["epoch"]), row) for row in training.history])
    with progress("epochs", params.epochs, len(training.history)) as advance:

        def on_epoch(row: Row) -> None:
            run.log(row, int(row["epoch"]))
            advance()

        training.fit(params.devices, on_epoch)
    return training


def main(run: Stage) -> None:
    params = run.params(TrainIris)
    if params.checkpoint:
        path = INPUTS / params.checkpoint
        agent, history = load_crafter_agent(path, params.heads), pd.DataFrame(columns=["epoch"])
        source = {
            "name": path.resolve().name,
            "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        }
    else:
        training = train(run, params)
        agent, history, source = training.agent, pd.DataFrame(training.history), {}
    if run.primary:
        save_agent(agent, AGENT)
        write_json(results("train_iris") / "source.json", source)
        write_table(results("train_iris") / "training.csv", history)


if __name__ == "__main__":
    run_stage(main)
