"""Real steps for training. Episodes carry on from one epoch to the next."""

import numpy as np

from rlclaims.envs.pool import EnvPool
from rlclaims.iris.play import Actor, Worlds, world_seed
from rlclaims.iris.store import FIELDS, Steps, Store


class Collector:
    def __init__(self, pool: EnvPool, store: Store, key: tuple[int, ...]) -> None:
        """Bring each environment to where the store left it, by replaying its actions."""
        self._pool, self._store, self._key = pool, store, key
        self._envs = np.arange(store.envs)
        lasts, actions = (store.by_env(name).cpu().numpy() for name in ("lasts", "actions"))
        self._episodes = lasts.sum(axis=1)
        self._frames = np.zeros((store.envs, 64, 64, 3), np.uint8)
        self._reset(self._envs)
        for env in range(store.envs):
            begun = lasts[env].nonzero()[0].max(initial=-1) + 1
            for action in actions[env, begun:]:
                self._frames[env] = pool.step([env], action[None])[0][0]

    def _reset(self, envs: np.ndarray) -> None:
        seeds = [world_seed(Worlds.TRAINING, *self._key, env, self._episodes[env]) for env in envs]
        for env, (frame, _) in zip(envs, self._pool.reset(envs, seeds), strict=True):
            self._frames[env] = frame

    def collect(self, actor: Actor, steps: int, burn_in: int, rng: np.random.Generator) -> Steps:
        """Add to the store, after showing the actor up to `burn_in` frames of each open episode."""
        store, rows = self._store, []
        actor.memory.zero_()
        if store.filled and burn_in:
            latest = store.rows_from(store.filled - 1).flatten()
            recent, real = store.window(latest, 1 - burn_in, 1)
            actor.recall(store.frames[recent], real & ~store.lasts[latest, None])
        for _ in range(steps):
            frames = self._frames
            actions = actor(self._envs, frames, rng.random(len(frames)))
            outcomes = [outcome[:4] for outcome in self._pool.step(self._envs, actions)]
            self._frames, rewards, ends, timeouts = map(np.array, zip(*outcomes, strict=True))
            lasts = ends | timeouts
            rows.append((frames, actions, rewards.astype(np.float32), ends, lasts))
            if lasts.any():
                self._episodes += lasts
                self._reset(self._envs[lasts])
                actor.memory[:, lasts] = 0
        columns = zip(FIELDS, zip(*rows, strict=True), strict=True)
        collected = {name: np.stack(column, axis=1) for name, column in columns}
        store.extend(collected)
        return collected
