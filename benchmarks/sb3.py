"""A step of Stable-Baselines3's DQN with the contrastive buffer, beside the stock one."""

import time
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN

from benchmarks.timing import Row
from rlclaims.replay.sb3 import ContrastiveReplayBuffer

ROUNDS = 5


def _pictures() -> gymnasium.Env:
    """A waypoint grid, drawn as four 84×84 frames of bytes, as Atari's are."""

    def draw(state: np.ndarray) -> np.ndarray:
        picture = np.full((4, 84, 84), 99 * state[2], np.uint8)
        x, y = (70 * state[:2]).astype(int)
        picture[:, y : y + 10, x : x + 10] = 255
        return picture

    space = gymnasium.spaces.Box(0, 255, (4, 84, 84), np.uint8)
    grid = gymnasium.make("rlclaims.envs:Waypoints1-v0")
    return gymnasium.wrappers.TransformObservation(grid, draw, space)


def _row(name: str, make: Any, policy: str, steps: int, **options: Any) -> Row:
    """Both models learn in turns, after a first turn that is not timed."""
    ours = {"replay_buffer_class": ContrastiveReplayBuffer, "replay_buffer_kwargs": options}
    common = {"buffer_size": steps * ROUNDS, "seed": 0, "device": "cpu"}
    models = {DQN(policy, make(), **common, **more): [] for more in (ours, {})}
    for _ in range(1 + ROUNDS):
        for model, times in models.items():
            began = time.process_time()
            model.learn(steps, reset_num_timesteps=False)
            times.append(time.process_time() - began)
    first, second = (times[1:] for times in models.values())
    note = f"CPU time; a step costs {sum(first) / sum(second) - 1:+.0%}"
    return Row(f"SB3's DQN on {name}, {steps:,} steps", first, "the stock buffer", second, note)


def run() -> Iterator[Row]:
    torch.set_num_threads(1)
    grid = "rlclaims.envs:Waypoints1-v0"
    yield _row("CartPole", lambda: gymnasium.make("CartPole-v1"), "MlpPolicy", 1000, tolerance=0.1)
    yield _row("a waypoint grid", lambda: gymnasium.make(grid), "MlpPolicy", 1000)
    yield _row("pictures", _pictures, "CnnPolicy", 100)
