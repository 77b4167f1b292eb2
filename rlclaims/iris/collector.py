"""Real steps for training. Episodes carry on from one epoch to the next."""

import numpy as np

from rlclaims.envs.pool import EnvPool
from rlclaims.iris.play import Actor, Blind, Worlds, world_seed
from rlclaims.iris.store import FIELDS, Steps, Store


class Collector:
    def __init__(self, pool: EnvPool, store: Store, key: tuple[int, ...]) -> None:
        """Bring each environment to where the store left it, by replaying its actions."""
        self._pool, self._key = pool, key
        self._envs = np.arange(store.envs)
        self._episodes = store.by_env("lasts").sum(axis=1)
        self._frames = np.zeros((store.envs, 64, 64, 3), np.uint8)
        self._reset(self._envs)
        for env, lasts in enumerate(store.by_env("lasts")):
            begun = lasts.nonzero()[0].max(initial=-1) + 1
            for action in store.by_env("actions")[env, begun:]:
                self._frames[env] = pool.step([env], action[None])[0][0]

    def _reset(self, envs: np.ndarray) -> None:
        seeds = [world_seed(Worlds.TRAINING, *self._key, env, self._episodes[env]) for env in envs]
        for env, (frame, _) in zip(envs, self._pool.reset(envs, seeds), strict=True):
            self._frames[env] = frame

    def collect(self, policy: Actor | Blind, steps: int, rng: np.random.Generator) -> Steps:
        rows = []
        for _ in range(steps):
            frames = self._frames
            actions = policy(self._envs, frames, rng.random(len(frames)))
            outcomes = [outcome[:4] for outcome in self._pool.step(self._envs, actions)]
            self._frames, rewards, ends, timeouts = map(np.array, zip(*outcomes, strict=True))
            lasts = ends | timeouts
            rows.append((frames, actions, rewards.astype(np.float32), ends, lasts))
            if lasts.any():
                self._episodes += lasts
                self._reset(self._envs[lasts])
                if isinstance(policy, Actor):
                    policy.memory[:, lasts] = 0
        columns = zip(FIELDS, zip(*rows, strict=True), strict=True)
        return {name: np.stack(column, axis=1) for name, column in columns}
