"""Bringing a workspace of release 0.4.0 or earlier up to date, with nothing lost or retrained."""

import shutil
from pathlib import Path
from typing import Any

from rlclaims.artifacts.layout import AGENT, INPUTS, REPORTS, STATE
from rlclaims.errors import UserError
from rlclaims.pipeline import params, running, workspace
from rlclaims.pipeline.ownership import set_aside
from rlclaims.pipeline.yaml import read_yaml, write_yaml
from rlclaims.studies.codebooks import options
from rlclaims.studies.codebooks.shipped import shipped

PARAMS = Path("params.yaml")
KEPT_AGENT = "trained-agent.pt"
NEW_SECTIONS = "train_tokenizer", "models"
OLD_FILES = Path("data"), REPORTS, Path("dvc.lock"), Path("dvc.yaml"), Path("models/source.json")


def _judge_agent(models: Any) -> None:
    """Earlier releases judged the agent's tokenizer, and sized the sweep for that."""
    studied, judged = models["studied"], models["judged"]
    own = next(name for name, model in studied.items() if model["source"] == "agent")
    if own != judged:
        studied[own]["readings"], models["judged"] = studied[judged].pop("readings"), own
        print(f"The verdicts stay on your agent's tokenizer, `{own}`, with `{judged}` beside it.")


def _agent(content: Any) -> Path | None:
    """Makes the parameters name the user's model, and returns the agent that `inputs/` lacks."""
    iris = content["train_iris"]
    if factory := iris.pop("factory", None):
        options.judge_own(content, {options.YOURS: {"source": "factory", "path": factory}})
        content["collect"] |= {"published": True, "seed": 0, "temperature": 1.0}
        print("Your tokenizer now sees the published episodes, and not random play.")
        return shipped("agent.pt")
    if iris.get("checkpoint"):
        options.judge_own(content, {options.YOURS: {"source": "agent"}})
        return None
    unfinished = next(STATE.glob("resume/train_iris/*/state.pt"), None)
    if unfinished and not AGENT.exists():
        raise UserError(
            f"{unfinished.parent} holds a training that an earlier release began. Finish it with "
            "that release (`rlclaims run train_iris`), or delete the folder to start again."
        )
    _judge_agent(content["models"])
    if not AGENT.exists():
        return None
    print("train_iris.checkpoint now names your trained agent. Set it to null to train anew.")
    return AGENT


def upgrade() -> None:
    """Of the current folder. The parameters are written last, so a killed upgrade is redone."""
    content = read_yaml(PARAMS, comments=True)
    if not params.is_outdated(content):
        return
    with running.exclusive():
        profile = content["profile"] if content.get("profile") in workspace.profiles() else "cpu"
        defaults = workspace.profile_params(profile)
        content.update({name: defaults[name] for name in NEW_SECTIONS})
        content["ground"]["tile_codes"] = content["controls"].pop("tile_codes")
        if agent := _agent(content):
            content["train_iris"]["checkpoint"] = KEPT_AGENT
        params.validate(content, PARAMS)
        if agent:
            shutil.copyfile(agent, INPUTS / KEPT_AGENT)
        for path in filter(Path.exists, OLD_FILES):
            set_aside(path, "is from an earlier release")
        write_yaml(PARAMS, content)
    print(
        f"{PARAMS} gained {' and '.join(NEW_SECTIONS)}, and controls.tile_codes is now "
        "ground.tile_codes. Your other settings are as they were."
    )
