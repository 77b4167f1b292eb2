"""Train IRIS on Crafter, or take the user's model in its place."""

import pandas as pd

from lightning_modules.iris import IrisTraining, Row
from rlclaims.artifacts.layout import INPUTS, MODELS, results
from rlclaims.artifacts.tables import write_json, write_table
from rlclaims.envs.crafter import Crafter
from rlclaims.iris.checkpoint import load_crafter_agent, save_agent
from rlclaims.iris.lpips import pretrained_lpips
from rlclaims.iris.params import AgentParams, TrainIris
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
    agent, name, history = None, params.factory, pd.DataFrame(columns=["epoch"])
    if params.checkpoint:
        path = INPUTS / params.checkpoint
        agent, name = load_crafter_agent(path), path.resolve().name
    elif not params.factory:
        training = train(run, params)
        agent, history = training.agent, pd.DataFrame(training.history)
    if run.primary:
        if agent:
            save_agent(agent, MODELS / "agent.pt")
        published = agent is not None and agent.params == AgentParams()
        source = {"name": name, "factory": params.factory, "published_architecture": published}
        write_json(results("train_iris") / "source.json", source)
        # A factory's weights are not stored, so this is how later stages see that it has changed.
        write_json(MODELS / "source.json", source | {"revision": params.factory and run.hash})
        write_table(results("train_iris") / "training.csv", history)


if __name__ == "__main__":
    run_stage(main)
