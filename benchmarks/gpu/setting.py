"""What the GPU's checks and timings share: their sizes, their inputs and their rows."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torchvision.models import vgg

from rlclaims.envs.crafter import Crafter
from rlclaims.envs.pool import EnvPool
from rlclaims.envs.screen import ACTIONS
from rlclaims.iris.lpips import Lpips
from rlclaims.iris.play import Blind, Episode, play
from rlclaims.pipeline import params, workspace

NETWORKS = "tokenizer", "world_model", "actor_critic"


class Row(NamedTuple):
    work: str
    measured: str
    wanted: str = ""
    outcome: str = ""


def check(work: str, error: float, bound: float) -> Row:
    return Row(work, f"{error:.1e}", f"at most {bound:g}", "ok" if error <= bound else "FAILED")


class Setting(NamedTuple):
    device: str
    wait_until_alone: Callable[[], object] = lambda: None  # until no other group uses the device

    @property
    def tiny(self) -> bool:
        return self.device == "cpu"

    def section(self, profile: str, name: str, *settings: str) -> Any:
        """Of that profile, or when tiny of `smoke`, with the settings written as for `--set`."""
        profile = "smoke" if self.tiny else profile
        content = workspace.profile_params(profile, [f"{name}.{each}" for each in settings])
        return params.validate(content, profile)[name]

    def timing(self, work: str, value: float, unit: str, bound: str, target: float) -> Row:
        """A missed target is no failure, since it is set for an H100 or H200."""
        measured = f"{value:,.{0 if value >= 100 else 3}f} {unit}"
        if self.tiny:
            return Row(work, measured)
        met = {"under": operator.lt, "at least": operator.ge}[bound](value, target)
        return Row(work, measured, f"{bound} {target:,g}", "ok" if met else "missed")


@cache
def played() -> Episode:
    """Real frames, from random play."""
    episodes = play(EnvPool(lambda: Crafter(100)), Blind(np.ones(ACTIONS)), range(6))
    return {name: np.concatenate([episode[name] for episode in episodes]) for name in episodes[0]}


def stored(envs: int, steps: int) -> dict[str, np.ndarray]:
    """That play over and over, as steps for a `Store`. The last episodes have ended."""
    rows = np.arange(envs * steps).reshape(envs, steps) % len(played()["frames"])
    columns = {name: played()[name][rows] for name in ("frames", "actions", "rewards")}
    ends, timeouts = played()["terminated"][rows], played()["truncated"][rows]
    timeouts[:, -1] = True
    return columns | {"ends": ends, "lasts": ends | timeouts}


def lpips_for(plan: Any) -> Lpips | None:
    """With random weights in VGG16, which cost the same as the real ones."""
    if not plan.tokenizer_loss.perceptual:
        return None
    torch.manual_seed(0)
    features = vgg.make_layers(vgg.cfgs["D"])
    for layer in features:
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    return Lpips(features.state_dict(prefix="features."))
