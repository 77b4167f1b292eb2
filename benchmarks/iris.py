"""IRIS at the paper's sizes, with smaller batches, beside itself with each optimisation off."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from unittest.mock import patch

import crafter
import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from benchmarks.gpu.setting import stored
from benchmarks.timing import Row, compare
from rlclaims.envs.crafter import Crafter
from rlclaims.iris import imagination, published_tokenizer, winograd
from rlclaims.iris.agent import Agent
from rlclaims.iris.learner import Learner
from rlclaims.iris.lpips import pretrained_lpips
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.store import Store
from rlclaims.iris.tokenizer import Tokenizer
from tests.plain.imagination import UncachedDream
from tests.profiles import sections


class Epoch:
    """The paper's last epoch on the CPU, with batches cut by `shrink` and one update for 200.

    The store is cut alike, so a frame is drawn as often as in the real epoch.
    """

    def __init__(self, shrink: int = 32, precision: str = "fp32") -> None:
        params = sections(
            "paper",
            f"train_iris={{precision: {precision}, compiled: false}}",
            f"train_iris.tokenizer.batch={256 // shrink}",
            f"train_iris.world_model.batch={64 // shrink}",
            f"train_iris.actor_critic.batch={64 // shrink}",
        )["train_iris"]
        steps = params.real_steps // (200 * shrink)
        store, self.agent = Store(1, steps), Agent(params.agent)
        store.extend(stored(1, steps))
        self.learner = Learner(params, self.agent, store, Reviver(1, 0), pretrained_lpips())

    def phase(self, name: str) -> None:
        self.learner.begin(name)
        self.learner.updates[name](0)

    def __call__(self) -> None:
        for name in self.learner.updates:
            self.phase(name)


@contextmanager
def _uncached_frames(epoch: Epoch) -> Iterator[None]:
    cache = epoch.learner.cache

    def tokens(rows):
        return cache.tokenizer.encode(cache.store.frames[rows.flatten()]).unflatten(0, rows.shape)

    def views(rows):
        return cache.tokenizer.view(tokens(rows.flatten())).unflatten(0, rows.shape)

    with patch.multiple(cache, tokens=tokens, views=views, fill=lambda views: None):
        yield


@contextmanager
def _channels_first(epoch: Epoch) -> Iterator[None]:
    def contiguous(module, inputs):
        return inputs[0].contiguous()

    agents = torch.nn.ModuleList([epoch.agent, epoch.learner.frozen.agent])
    convs = [m for m in agents.modules() if isinstance(m, torch.nn.Conv2d)]
    hooks = [conv.register_forward_pre_hook(contiguous) for conv in convs]
    agents.to(memory_format=torch.contiguous_format)
    yield
    agents.to(memory_format=torch.channels_last)
    for hook in hooks:
        hook.remove()


def _under(switch: Callable[[], AbstractContextManager], work: Callable[[], None]) -> None:
    with switch():
        work()


def _draws_from(steps: int) -> Callable[[], None]:
    """The default's batches from a store of this many steps, whose frames are never touched."""
    shape, rng = (32, steps // 32), np.random.default_rng(0)
    store, lasts, rewards = Store(*shape), rng.random(shape) < 1 / 170, rng.random(shape) < 0.05
    with patch("rlclaims.iris.store.FIELDS", ("actions", "rewards", "lasts")):
        store.extend({"actions": 0 * lasts, "rewards": rewards, "lasts": lasts})

    def draws() -> None:
        for _ in range(1000):
            store.window(store.draw_near_rewards(128, 0.4, 3)[0], 0, 2)

    return draws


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
    encode = partial(published_tokenizer().encode, torch.from_numpy(stored(1, 32)["frames"][0]))
    direct = partial(_under, partial(patch.object, winograd, "MIN_CHANNELS", np.inf), encode)
    yield compare("The published tokenizer, encoding 32 frames", encode, "no Winograd", direct)
    work = "IRIS, drawing 1,000 batches from a million stored steps"
    yield compare(work, _draws_from(10**6), "from a tenth", _draws_from(10**5))
    ours, stock = partial(_play, Crafter()), partial(_play, crafter.Env(seed=0))
    yield compare("Crafter, 1,000 steps", ours, "the stock game", stock)
