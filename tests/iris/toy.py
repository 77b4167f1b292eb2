import gymnasium
import numpy as np


class Signal(gymnasium.Env):
    """One of three colours fills the screen, and its action pays 1. Blind play gets a third."""

    observation_space = gymnasium.spaces.Box(0, 255, (64, 64, 3), np.uint8)
    action_space = gymnasium.spaces.Discrete(3)

    def _show(self):
        self.colour = self.np_random.integers(3)
        return np.full((64, 64, 3), 255 * np.eye(3)[self.colour], np.uint8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self._show(), {}

    def step(self, action):
        reward, self.steps = float(action == self.colour), self.steps + 1
        return self._show(), reward, False, self.steps == 10, {}


SETTINGS = [
    "train_iris.agent.tokenizer={channels: [16, 16, 16], codes: 32, code_dim: 8}",
    "train_iris.agent.world_model={context: 2, width: 64}",
    "train_iris.imagination={horizon: 2, entropy: 0.2}",
    "train_iris.collection.steps=47",
    "train_iris.evaluation={episodes: 10, temperature: 0.1}",
    "train_iris.tokenizer={stop: 1, updates: 300, batch: 8, learning_rate: 0.002}",
    "train_iris.world_model={updates: 200, batch: 32, learning_rate: 0.003}",
    "train_iris.actor_critic={updates: 150, batch: 32, learning_rate: 0.003}",
]
