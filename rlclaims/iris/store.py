"""The real steps collected so far, and how batches are drawn from them."""

import numpy as np

Steps = dict[str, np.ndarray]
FIELDS = ("frames", "actions", "rewards", "ends", "lasts")


class Store:
    """Step t of environment e is row `e * capacity + t`, so an episode's rows are consecutive.

    A row holds a frame, its action, and what followed: the reward, death (`ends`), and the end
    of the episode for any cause (`lasts`). A million rows take 12.3 GB, touched only as they fill.
    """

    def __init__(self, envs: int, capacity: int) -> None:
        self.envs, self.capacity, self.filled = envs, capacity, 0
        self.rows = envs * capacity
        self.frames = np.zeros((self.rows, 64, 64, 3), np.uint8)
        self.actions = np.zeros(self.rows, np.int64)
        self.rewards = np.zeros(self.rows, np.float32)
        self.ends = np.zeros(self.rows, bool)
        self.lasts = np.zeros(self.rows, bool)
        self.starts = self.stops = np.zeros(0, np.int64)  # of each episode, finished or not
        self._rewarded = np.zeros(0, np.int64)

    def extend(self, steps: Steps) -> None:
        """Append arrays shaped (envs, T, ...)."""
        before, self.filled = self.filled, self.filled + steps["actions"].shape[1]
        for name in FIELDS:
            self.by_env(name)[:, before:] = steps[name]
        self._rewarded = np.flatnonzero(self.rewards)
        origins = np.arange(self.envs) * self.capacity
        self.stops = np.union1d(self.lasts.nonzero()[0] + 1, origins + self.filled)
        self.starts = np.maximum(
            np.append(0, self.stops[:-1]), (self.stops - 1) // self.capacity * self.capacity
        )

    def by_env(self, name: str) -> np.ndarray:
        column = getattr(self, name)
        return column.reshape(self.envs, self.capacity, *column.shape[1:])[:, : self.filled]

    def draw(self, rng: np.random.Generator, batch: int) -> np.ndarray:
        """Rows: an episode uniformly, then a place in it."""
        episodes = rng.integers(len(self.starts), size=batch)
        return rng.integers(self.starts[episodes], self.stops[episodes])

    def window(self, rows: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows at `offsets` from each, and which are real. Padding repeats the edge."""
        episodes = np.searchsorted(self.stops, rows, side="right")[:, None]
        wanted = rows[:, None] + offsets
        held = wanted.clip(self.starts[episodes], self.stops[episodes] - 1)
        return held, held == wanted

    def draw_near_rewards(
        self, rng: np.random.Generator, batch: int, share: float, steps: int, threshold: float
    ) -> tuple[np.ndarray, float]:
        """Rows, `share` of them with a reward within `steps` once there is any.

        With them comes the log of how much that raises the odds of a reward in such a segment.
        """
        rows, chosen = self.draw(rng, batch), round(share * batch)
        if not chosen:
            return rows, 0.0
        rewarded = self._rewarded[np.abs(self.rewards[self._rewarded]) > threshold]
        if not len(rewarded):
            return rows, 0.0
        lead = rng.integers(steps, size=(chosen, 1))
        rows[:chosen] = self.window(rng.choice(rewarded, chosen), -lead)[0][:, 0]
        rate, planted = len(rewarded) / (self.envs * self.filled), chosen / batch / steps
        return rows, float(np.log1p(planted / (1 - planted) / rate))
