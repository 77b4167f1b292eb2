"""What can be known to go wrong before hours are spent, and how long a run should take."""

import importlib.util
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from rlclaims.artifacts.layout import INPUTS
from rlclaims.artifacts.pretrained import VGG16, find_weights
from rlclaims.envs.screen import UNIT
from rlclaims.errors import UserError
from rlclaims.iris.params import TokenizerParams, TrainIris
from rlclaims.pipeline import machine

STEPS_AN_EPISODE = 180
FLOPS_A_CORE = 5e10  # what the default run's networks reach on the benchmarks' machine


class Needs(NamedTuple):
    minutes: float  # on a CPU
    disk_gb: float
    memory_gb: float


def _tokenizer_flops(params: TokenizerParams, blocks: int) -> float:
    """A block is two pointwise layers after a tile stem, and else two 3×3 convolutions."""
    each = 4.0 * (blocks + 5) if params.stem == UNIT else 36.0 * (blocks + 1)
    levels = zip(params.resolutions, params.channels, strict=True)
    return sum(each * side**2 * width**2 for side, width in levels)


def _training_flops(plan: TrainIris) -> float:
    tokenizer, model = plan.agent.tokenizer, plan.agent.world_model
    encode = _tokenizer_flops(tokenizer, tokenizer.encoder_blocks)
    decode = _tokenizer_flops(tokenizer, tokenizer.decoder_blocks)
    predict = 24.0 * model.layers * model.width**2 * (tokenizer.side**2 + 1)
    each = {
        "tokenizer": 3 * (encode + decode) + 7.5e9 * bool(plan.tokenizer_loss.perceptual),
        "world_model": 3 * predict * model.context,
        "actor_critic": plan.imagination.horizon * (decode + 2 * predict),
    }
    return plan.real_steps * (encode + decode) + sum(
        each[name] * phase.batch * phase.updates * (min(phase.stop, plan.epochs) - phase.start)
        for name, phase in plan.phases.items()
    )


def needs(sections: dict[str, Any]) -> Needs:
    """Rough: counts of operations and bytes, at the rates in docs/benchmarks.md."""
    iris, embed, sweep, controls = (
        sections[n] for n in ("train_iris", "embed", "sweep", "train_controls")
    )
    trains = not (iris.checkpoint or iris.factory)
    frames = sections["collect"].episodes * min(STEPS_AN_EPISODE, sections["collect"].max_steps)
    crops = min(19 * frames, embed.crops or 19 * frames)
    readings = 4 + len(sweep.targets) + len(sweep.thresholds) + len(sweep.min_areas)
    pixels = crops * embed.crop_size**2 + readings * sweep.crops * sweep.crop_size**2
    flops = 0.5 * 8.2e9 * pixels / 224**2
    flops += (
        18
        * controls.seeds
        * controls.updates
        * controls.optimization.batch
        * _tokenizer_flops(controls.tokenizer, 1)
    )
    study = sections["train_cer"]
    episodes = sum(experiment.episodes for experiment in study.experiments.values())
    runs = {(arm.algorithm, arm.learning, arm.seeds) for arm in study.arms}
    updates = sum(
        episodes * len(seeds) * how.length * how.updates * (4 if name == "per" else 1)
        for name, how, seeds in runs
    )
    seconds = 90 + (flops / FLOPS_A_CORE + 3e-5 * updates + 4e-3 * frames) / machine.cores()
    threads = min(iris.threads or machine.cores(), machine.cores())
    seconds += trains * _training_flops(iris) / FLOPS_A_CORE / threads
    stored = trains * iris.real_steps * iris.devices
    disk = 5e3 * stored + 3 * (8e3 * frames + 4096 * crops) + 5 * updates + 2e8
    memory = 12_300 * stored + 24_600 * min(iris.cache_frames, stored) + 2e9
    return Needs(seconds / 60, disk / 1e9, memory / 1e9)


def _used_gb(*folders: str) -> float:
    return sum(p.stat().st_size for f in folders for p in Path(f).rglob("*") if p.is_file()) / 1e9


def check_machine(sections: dict[str, Any]) -> Needs:
    iris, compute, weights = sections["train_iris"], sections["compute"], sections["embed"].weights
    wanted = needs(sections)
    if iris.checkpoint and not (INPUTS / iris.checkpoint).is_file():
        raise UserError(
            f"{INPUTS / iris.checkpoint} is missing, or links to a file that has moved."
        )
    free = shutil.disk_usage(".").free / 1e9
    if (
        free < wanted.disk_gb
        and free + _used_gb("data", ".dvc/cache", ".rlclaims") < wanted.disk_gb
    ):
        raise UserError(
            f"This run needs about {wanted.disk_gb:.1f} GB of disk, and {free:.1f} GB is free. "
            "Free some, or lower collect.episodes and embed.crops."
        )
    if (memory := psutil.virtual_memory().total / 1e9) < wanted.memory_gb:
        raise UserError(
            f"This run needs about {wanted.memory_gb:.0f} GB of memory, and there is "
            f"{memory:.0f} GB. Lower train_iris.collection.steps or train_iris.cache_frames."
        )
    if compute.scheduler and not importlib.util.find_spec("distributed"):
        raise UserError('compute.scheduler needs Dask: pip install "dask[distributed]".')
    if compute.device == "cuda":
        import torch

        if torch.cuda.device_count() < iris.devices:
            raise UserError(
                f"compute.device is cuda, and PyTorch sees {torch.cuda.device_count()} of the "
                f"{iris.devices} GPUs asked for. Check the driver, or set compute.device to auto."
            )
    find_weights(weights.name, weights.sha256)
    if iris.tokenizer_loss.perceptual and not (iris.checkpoint or iris.factory):
        find_weights(*VGG16)
    return wanted
