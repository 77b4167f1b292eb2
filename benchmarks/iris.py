"""IRIS at the paper's sizes, with smaller batches, beside itself with each optimisation off."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from unittest.mock import patch

import crafter
import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from benchmarks.timing import Row, compare
from rlclaims.envs.crafter import Crafter
from rlclaims.envs.pool import EnvPool
from rlclaims.iris import imagination, optim
from rlclaims.iris.agent import Agent
from rlclaims.iris.learner import Learner
from rlclaims.iris.lpips import pretrained_lpips
from rlclaims.iris.precision import accelerator, autocast
from rlclaims.iris.store import Store
from rlclaims.iris.tokenizer import Tokenizer
from tests.plain.imagination import UncachedDream
from tests.profiles import sections


class Epoch:
    """The paper's last epoch, with batches cut by `shrink` and `updates` in place of 200.

    The store is cut alike, so a frame is drawn as often as in the real epoch.
    """

    def __init__(self, shrink: int = 32, updates: int = 1, precision: str = "fp32") -> None:
        self.updates, self.precision = updates, precision
        self.device = torch.device(accelerator())
        self.params = sections(
            "paper",
            f"train_iris.collection.steps={100_000 * updates // (200 * shrink)}",
            f"train_iris.tokenizer.batch={256 // shrink}",
            f"train_iris.world_model.batch={64 // shrink}",
            f"train_iris.actor_critic.batch={64 // shrink}",
        )["train_iris"]
        self.agent = Agent(self.params.agent).to(self.device)
        store, lpips = Store(1, 100_000), pretrained_lpips().to(self.device)
        self.learner = Learner(self.params, self.agent, store, EnvPool(Crafter), lpips)
        self.learner.collect()
        self.optimizers = {
            name: optim.make(getattr(self.agent, name), phase, precision)
            for name, phase in self.params.phases.items()
        }

    def phase(self, name: str) -> None:
        self.agent.eval()
        getattr(self.agent, name).train()
        for _ in range(self.updates):
            with autocast(self.precision, self.device):
                losses = getattr(self.learner, f"{name}_losses")()
            terms = losses[0] if name == "tokenizer" else losses
            torch.stack(list(terms.values())).sum().backward()
            optim.step(self.optimizers[name], self.params.phases[name], 0)
        if self.device.type == "cuda":
            torch.cuda.synchronize()

    def __call__(self) -> None:
        for name in self.params.phases:
            self.phase(name)


@contextmanager
def _uncached_frames(epoch: Epoch) -> Iterator[None]:
    agent, store, cache = epoch.agent, epoch.learner.store, epoch.learner.cache

    def tokens(rows):
        frames = torch.from_numpy(store.frames[rows.ravel()]).to(epoch.device)
        return agent.tokenizer.encode(frames).unflatten(0, rows.shape)

    def views(rows):
        return agent.view(tokens(rows.ravel())).unflatten(0, rows.shape)

    with patch.object(cache, "tokens", tokens), patch.object(cache, "views", views):
        yield


@contextmanager
def _channels_first(epoch: Epoch) -> Iterator[None]:
    def contiguous(module, inputs):
        return inputs[0].contiguous()

    convs = [m for m in epoch.agent.modules() if isinstance(m, torch.nn.Conv2d)]
    hooks = [conv.register_forward_pre_hook(contiguous) for conv in convs]
    epoch.agent.to(memory_format=torch.contiguous_format)
    yield
    epoch.agent.to(memory_format=torch.channels_last)
    for hook in hooks:
        hook.remove()


def _under(switch: Callable[[], AbstractContextManager], work: Callable[[], None]) -> None:
    with switch():
        work()


def _losses_from(steps: int) -> Callable[[], None]:
    """The default's three losses on a store of this many steps, whose frames are left black."""
    params = sections("cpu")["train_iris"]
    shape, rng = (params.collection.envs, steps // params.collection.envs), np.random.default_rng(0)
    learner = Learner(params, Agent(params.agent), Store(*shape), EnvPool(Crafter))
    lasts, rewards = rng.random(shape) < 1 / 170, rng.random(shape) < 0.05
    with patch("rlclaims.iris.store.FIELDS", ("actions", "rewards", "lasts")):
        learner.store.extend({"actions": 0 * lasts, "rewards": rewards, "lasts": lasts})

    def losses() -> None:
        for name in [*params.phases] * 10:
            getattr(learner, f"{name}_losses")()

    return losses


def _play(env, steps: int = 1000) -> None:
    env.reset()
    for step in range(steps):
        if env.step(step * 7 % 17)[2]:
            env.reset()


def run() -> Iterator[Row]:
    epoch = Epoch()
    switches = {
        "no frame cache": partial(_uncached_frames, epoch),
        "whole batches in one pass": partial(patch.object, Tokenizer, "at_once", 1024),
        "unfused attention": partial(sdpa_kernel, SDPBackend.MATH),
        "channels first": partial(_channels_first, epoch),
    }
    work = "IRIS, an epoch at the paper's sizes, batches ÷ 32"
    for name, switch in switches.items():
        yield compare(work, epoch, name, partial(_under, switch, epoch), repeats=2)
    dream = partial(Epoch(shrink=64).phase, "actor_critic")
    uncached = partial(_under, partial(patch.object, imagination, "Dream", UncachedDream), dream)
    yield compare("IRIS, one imagined rollout", dream, "no key-value cache", uncached, repeats=1)
    yield compare(f"{work}, in bf16", Epoch(precision="bf16"), "fp32", epoch, repeats=2)
    work = "IRIS, the default's losses ten times, from a million stored steps"
    yield compare(work, _losses_from(10**6), "from a tenth", _losses_from(10**5))
    ours, stock = partial(_play, Crafter()), partial(_play, crafter.Env(seed=0))
    yield compare("Crafter, 1,000 steps", ours, "the stock game", stock)
