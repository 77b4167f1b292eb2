"""The other public functions, each on a small input and a large one."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import gymnasium
import numpy as np
import torch
from scipy.stats import gmean
from torch import nn

from benchmarks.timing import Row, compare
from rlclaims.codes import gradcam
from rlclaims.iris import Agent, load_agent, save_agent
from rlclaims.iris.params import AgentParams, WorldModelParams
from rlclaims.iris.tokenizer import Tokenizer
from rlclaims.stats import crafter_score
from tests.plain.codes import autograd_maps, dot
from tests.profiles import sections
from tests.samples import random_play


def _round_trip(tokenizer: Tokenizer, frames: torch.Tensor) -> None:
    tokenizer.decode(tokenizer.encode(frames))


def _plain_load(params: AgentParams, path: Path) -> None:
    Agent(params).load_state_dict(torch.load(path)["state"])


@torch.enable_grad()
def _plain_gradcam(tokenizer: Tokenizer, frames: torch.Tensor) -> None:
    for batch in frames.split(32):
        autograd_maps(tokenizer, batch, dot)


def _stock_transformer(params: WorldModelParams) -> nn.Module:
    sizes = params.width, params.heads, 4 * params.width
    layer = nn.TransformerEncoderLayer(*sizes, activation="gelu", batch_first=True, norm_first=True)
    return nn.TransformerEncoder(layer, params.layers, enable_nested_tensor=False).eval()


def _world_model(name: str, agent: Agent, tokens: torch.Tensor) -> Row:
    """The baseline is the same model around PyTorch's own transformer."""
    model = agent.world_model
    steps, stock = min(model.params.context, len(tokens)), _stock_transformer(model.params)
    segments = tokens[: len(tokens) // steps * steps].unflatten(0, (-1, steps))
    mask = nn.Transformer.generate_square_subsequent_mask(steps * (model.frame_tokens + 1))
    ours = partial(model, segments, torch.zeros_like(segments[..., 0]))
    swapped = patch.object(
        model.transformer, "forward", lambda x, skip: stock(x, mask, is_causal=True)
    )
    work = f"`world_model`, {name}, {len(segments) * steps:,} steps"
    return compare(work, ours, "`nn.TransformerEncoder`", swapped(ours))


@torch.no_grad()
def _agent(name: str, params: AgentParams, sizes: tuple[int, int]) -> Iterator[Row]:
    agent = Agent(params).eval()
    tokenizer = agent.tokenizer
    with tempfile.TemporaryDirectory() as folder:
        save_agent(agent, path := Path(folder) / "agent.pt")
        ours, plain = partial(load_agent, path), partial(_plain_load, params, path)
        yield compare(f"`load_agent`, {name}", ours, "`torch.load`, unchecked", plain)
    for size in sizes:
        frames = torch.from_numpy(np.resize(random_play()[0], (size, 64, 64, 3)))
        work, ours = f"{name}, {size:,} frames", partial(_round_trip, tokenizer, frames)
        whole = patch.object(Tokenizer, "at_once", size)(ours)
        yield compare(f"`encode` and `decode`, {work}", ours, "one pass", whole)
        yield _world_model(name, agent, tokenizer.encode(frames))
        ours, plain = (partial(call, tokenizer, frames) for call in (gradcam, _plain_gradcam))
        yield compare(f"`gradcam`, {work}", ours, "batched autograd", plain)


def _walk(env: gymnasium.Env, steps: int = 10_000) -> None:
    env.reset(seed=0)
    for step in range(steps):
        if any(env.step(step * step % 7 % 2)[2:4]):
            env.reset()


def run() -> Iterator[Row]:
    yield from _agent("default", sections("cpu")["train_iris"].agent, (2, 2000))
    yield from _agent("full size", AgentParams(), (2, 20))
    grid, lake = map(gymnasium.make, ("rlclaims.envs:Waypoints3-v0", "FrozenLake8x8-v1"))
    yield compare(
        "`Waypoints3-v0`, 10,000 steps", partial(_walk, grid), "FrozenLake", partial(_walk, lake)
    )
    rates = np.arange(22)
    yield compare(
        "`crafter_score`",
        partial(crafter_score, rates),
        "SciPy's `gmean`",
        lambda: gmean(rates + 1) - 1,
    )
