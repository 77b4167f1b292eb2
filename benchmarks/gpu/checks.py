"""Training on the device beside the CPU, and captured beside eager."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from benchmarks.gpu.setting import NETWORKS, Row, Setting, check, lpips_for, played, stored
from lightning_modules.controls import ControlTraining
from lightning_modules.iris import IrisTraining
from lightning_modules.trainer import Ranks
from rlclaims.envs.crafter import Crafter
from rlclaims.iris.agent import Agent
from rlclaims.iris.learner import Learner
from rlclaims.iris.precision import exact_kernels
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.store import Store

PROFILES = {"cpu": "the default IRIS", "paper": "the paper's IRIS"}


def _short(setting: Setting, profile: str, *settings: str) -> Any:
    """The profile's networks, for three epochs of a few small updates."""
    phases = [f"{name}={{start: 0, stop: 3, updates: 2, batch: 4}}" for name in NETWORKS]
    plan = "epochs=3", "collection={envs: 2, steps: 8}", "evaluation.every=9", "compiled=false"
    sizes = "imagination.horizon=3", "threads=0"
    return setting.section(profile, "train_iris", *plan, *phases, *sizes, *settings)


def _profiles(setting: Setting) -> dict[str, str]:
    return {"smoke": "the smoke IRIS"} if setting.tiny else PROFILES


class _HostDraws(TorchFunctionMode):
    """Random numbers come from the CPU's generator, so that two devices see the same ones."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function in (torch.rand, torch.randint):
            device = kwargs.pop("device")
            return function(*args, **kwargs).to(device)
        return function(*args, **kwargs)


def gradients(plan: Any, device: str) -> dict[str, Tensor]:
    """Each network's, from the same weights and the same batch on any device."""
    torch.manual_seed(0)
    agent, store, lpips = Agent(plan.agent).to(device), Store(2, 24).to(device), lpips_for(plan)
    store.extend(stored(2, 24))
    learner, found = Learner(plan, agent, store, Reviver(1, 0), lpips and lpips.to(device)), {}
    for name, update in learner.updates.items():
        learner.begin(name)
        with _HostDraws(), exact_kernels():
            loss = sum(update.losses().values())
            parts = torch.autograd.grad(loss, list(update.network.parameters()))
        found[name] = torch.cat([part.flatten() for part in parts]).cpu()
    return found


def _relative(found: Tensor, expected: Tensor) -> float:
    return float((found - expected).norm() / expected.norm())


EXACT = "precision=fp32", "agent.world_model.dropout=0.0"


def against_cpu(setting: Setting) -> Iterator[Row]:
    for profile, model in _profiles(setting).items():
        plan = _short(setting, profile, *EXACT)
        expected, found = gradients(plan, "cpu"), gradients(plan, setting.device)
        for name in NETWORKS:
            work = f"Gradient of {model}'s {name} in fp32, relative to the CPU's"
            yield check(work, _relative(found[name], expected[name]), 1e-3)


def compiled(setting: Setting) -> Iterator[Row]:
    if setting.tiny:
        return  # the tests make this comparison on a CPU
    expected = gradients(_short(setting, "smoke", *EXACT), setting.device)
    found = gradients(_short(setting, "smoke", *EXACT, "compiled=true"), setting.device)
    for name in NETWORKS:
        work = f"Compiled gradient of the smoke IRIS's {name} in fp32, relative to eager"
        yield check(work, _relative(found[name], expected[name]), 1e-3)


def _apart(first: nn.Module, second: nn.Module) -> float:
    pairs = zip(first.parameters(), second.parameters(), strict=True)
    return float(torch.stack([(a - b).detach().abs().max() for a, b in pairs]).max())


def _trained(plan: Any, interrupted: bool = False, **options: Any) -> Agent:
    def interrupt(row: object) -> None:
        raise InterruptedError

    with tempfile.TemporaryDirectory() as folder:

        def training() -> IrisTraining:
            return IrisTraining(plan, Crafter, Path(folder), lpips=lpips_for(plan))

        if interrupted:
            with suppress(InterruptedError):
                training().fit(on_epoch=interrupt)
        return training().fit(**options)


def captured(setting: Setting) -> Iterator[Row]:
    """In bf16 on a GPU, as the epoch is timed."""
    precision = f"precision={'fp32' if setting.tiny else 'bf16'}"
    for profile, model in _profiles(setting).items():
        plan = _short(setting, profile, precision, "deterministic=true", "captured=true")
        work = f"Weights of {model} after three short epochs"
        whole, eager = _trained(plan), _trained(plan.model_copy(update={"captured": False}))
        yield check(f"{work}, captured − eager", _apart(whole, eager), 0)
        yield check(f"{work}, resumed − unbroken", _apart(whole, _trained(plan, True)), 0)
    try:
        one_rank = _trained(plan, strategy=Ranks())
    finally:
        torch.distributed.destroy_process_group()
    yield check(f"{work}, DDP with one rank − none", _apart(whole, one_rank), 0)


def controls(setting: Setting) -> Iterator[Row]:
    updates = 4 if setting.tiny else 100
    for variant in "local", "aligned":
        found, seconds = [], []
        for switch in "true", "false":
            settings = f"updates={updates}", "deterministic=true", f"captured={switch}"
            training = ControlTraining(
                variant, setting.section("cpu", "train_controls", *settings), 0
            )
            began = time.perf_counter()
            found.append(training.fit(played()["frames"], played()["tiles"]))
            seconds.append(time.perf_counter() - began)
        work = f"The {variant} control after {updates} updates"
        yield check(f"{work}, captured − eager", _apart(*found), 0)
        yield Row(f"{work}, set-up included", "{:.1f} s; eager {:.1f} s".format(*seconds))
