"""The other public functions, each on a small input and a large one."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import gymnasium
import numpy as np
import torch

from benchmarks.timing import Row, compare, seconds
from rlclaims.codes import gradcam
from rlclaims.iris import Agent, load_agent, save_agent
from rlclaims.iris.params import AgentParams
from rlclaims.iris.tokenizer import Tokenizer
from rlclaims.replay import UniformReplay
from rlclaims.stats import crafter_score
from tests.profiles import sections
from tests.samples import random_play


def _alone(work: str, call) -> Row:
    call()
    return Row(work, [seconds(call) for _ in range(3)])


def _round_trip(tokenizer: Tokenizer, frames: torch.Tensor) -> None:
    tokenizer.decode(tokenizer.encode(frames))


@torch.no_grad()
def _agent(name: str, params: AgentParams, sizes: tuple[int, int]) -> Iterator[Row]:
    agent = Agent(params).eval()
    tokenizer, steps = agent.tokenizer, params.world_model.context
    with tempfile.TemporaryDirectory() as folder:
        save_agent(agent, path := Path(folder) / "agent.pt")
        yield _alone(f"`load_agent`, {name}", partial(load_agent, path))
    for size in sizes:
        frames = torch.from_numpy(np.resize(random_play()[0], (size, 64, 64, 3)))
        tokens = tokenizer.encode(frames)
        work = f"`encode` and `decode`, {name}, {size:,} frames"
        ours = partial(_round_trip, tokenizer, frames)
        yield compare(work, ours, "one pass", patch.object(Tokenizer, "at_once", size)(ours))
    segments = tokens[: len(tokens) // steps * steps].unflatten(0, (-1, steps))
    predict = partial(agent.world_model, segments, torch.zeros_like(segments[..., 0]))
    yield _alone(f"`world_model`, {name}, {len(segments) * steps:,} steps", predict)
    yield _alone(f"`gradcam`, {name}, {size:,} frames", partial(gradcam, tokenizer, frames))


def _walk(env: gymnasium.Env, steps: int = 10_000) -> None:
    env.reset(seed=0)
    for step in range(steps):
        if any(env.step(step * step % 7 % 2)[2:4]):
            env.reset()


def run() -> Iterator[Row]:
    yield from _agent("default", sections("cpu")["train_iris"].agent, (2, 2000))
    yield from _agent("full size", AgentParams(), (2, 40))
    grid, lake = map(gymnasium.make, ("rlclaims.envs:Waypoints3-v0", "FrozenLake8x8-v1"))
    yield compare(
        "`Waypoints3-v0`, 10,000 steps", partial(_walk, grid), "FrozenLake", partial(_walk, lake)
    )
    for size in 2**10, 2**20:
        buffer = UniformReplay(size, seed=0)
        buffer.add_episode(np.ones((size + 1, 64), np.float32), np.zeros(size, int), np.ones(size))
        yield _alone(f"`UniformReplay`, {size:,} states: a batch", partial(buffer.sample, 4096))
    yield _alone("`crafter_score`", partial(crafter_score, np.arange(22)))
