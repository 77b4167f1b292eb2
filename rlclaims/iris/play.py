"""Playing whole episodes in the real game."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from rlclaims.envs.pool import EnvPool
from rlclaims.iris.agent import Agent
from rlclaims.iris.graphs import Replayed
from rlclaims.iris.imagination import sample
from rlclaims.iris.params import Execution
from rlclaims.iris.precision import autocast, exact_kernels

Episode = dict[str, np.ndarray]
IN_FP32 = Execution(precision="fp32")


class Worlds(IntEnum):
    """Separate streams of seeds, so that no held-out world is one that training saw."""

    TRAINING = 0
    EVALUATION = 1
    HELD_OUT = 2


def world_seed(stream: Worlds, *key: int) -> int:
    return int(np.random.SeedSequence([stream, *key]).generate_state(1, np.uint64)[0])


class Policy(Protocol):
    def __call__(self, envs: np.ndarray, frames: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Actions for the environments `envs`, given their frames and a random number each."""


class Blind:
    """Draws actions at fixed frequencies, without looking."""

    def __init__(self, counts: np.ndarray) -> None:
        self.cumulative = np.cumsum(counts) / np.sum(counts)

    def __call__(self, envs: np.ndarray, frames: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.cumulative, uniform, side="right")


class Actor:
    """The agent's policy, with a memory for each environment."""

    def __init__(
        self,
        agent: Agent,
        envs: int,
        temperature: float = 1,
        epsilon: float = 0,
        execution: Execution = IN_FP32,
    ) -> None:
        self.agent, self.temperature, self.epsilon = agent, temperature, epsilon
        self.memory = torch.stack(agent.actor_critic.blank(envs))
        self._precision = execution.precision
        self._replayed = Replayed(self.act, self.memory.device, execution.captured)

    def __call__(self, envs: np.ndarray, frames: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        inputs = map(torch.from_numpy, (envs, frames, uniform.astype(np.float32)))
        return self._replayed(*inputs).cpu().numpy()

    def _see(self, frames: Tensor) -> Tensor:
        return self.agent.view(self.agent.tokenizer.encode(frames))

    @torch.no_grad()
    def act(self, envs: Tensor, frames: Tensor, uniform: Tensor) -> Tensor:
        with autocast(self._precision, frames.device):
            before = tuple(self.memory[:, envs])
            logits, _, memory = self.agent.actor_critic(self._see(frames), before)
        self.memory[:, envs] = torch.stack(memory)
        chances = (logits / self.temperature).softmax(-1)
        chances = (1 - self.epsilon) * chances + self.epsilon / self.agent.actions
        return sample(chances.log(), uniform)

    def recall(self, frames: Tensor, real: Tensor) -> None:
        """Take the memory that follows frames (envs, T, 64, 64, 3), those that are `real`."""
        with exact_kernels(), autocast(self._precision, frames.device):
            images = self._see(frames.flatten(0, 1)).unflatten(0, real.shape)
            self.memory.copy_(torch.stack(self.agent.actor_critic.burn_in(images, real)))


def play(pool: EnvPool, policy: Policy, seeds: Sequence[int]) -> list[Episode]:
    """One episode for each seed, side by side. An episode depends on its own seed alone.

    Row t holds what was seen before action t (frame, tiles, inventory) and what followed it.
    """
    rngs = [np.random.default_rng([seed, 1]) for seed in seeds]
    columns: list[dict[str, list[object]]] = [defaultdict(list) for _ in seeds]
    seen = dict(enumerate(pool.reset(range(len(seeds)), seeds)))
    while seen:
        envs = np.array(list(seen))
        frames = np.stack([frame for frame, _ in seen.values()])
        actions = policy(envs, frames, np.array([rngs[env].random() for env in envs]))
        for env, action, outcome in zip(envs, actions, pool.step(envs, actions), strict=True):
            frame, reward, terminated, truncated, info = outcome
            before, known = seen[env]
            row = {**known, "frames": before, "actions": action, "rewards": reward}
            row |= {"terminated": terminated, "truncated": truncated}
            if "achievements" in info:
                row["achievements"] = info["achievements"]
            for name, value in row.items():
                columns[env][name].append(value)
            seen[env] = frame, info
            if terminated or truncated:
                del seen[env]
    return [{name: np.array(values) for name, values in episode.items()} for episode in columns]
