"""The real steps collected so far, and how batches are drawn from them, on the networks' device."""

import numpy as np
import torch
from torch import Tensor, nn

Steps = dict[str, np.ndarray]
FIELDS = ("frames", "actions", "rewards", "ends", "lasts")


def below(bounds: Tensor, count: int) -> Tensor:
    """Uniform integers from 0 up to `bounds`. `torch.randint` would need those on the host."""
    return torch.randint(2**62, (count,), device=bounds.device) % bounds


class Store(nn.Module):
    """Step t of environment e is row `e * capacity + t`, so an episode's rows are consecutive.

    A row holds a frame, its action, and what followed: the reward, death (`ends`), and the end
    of the episode for any cause (`lasts`). A million rows take 12.3 GB. Every tensor has its full
    size from the start, so that a captured update goes on seeing new steps.
    """

    def __init__(self, envs: int, capacity: int, reward_threshold: float = 0) -> None:
        super().__init__()
        self.envs, self.capacity, self.filled = envs, capacity, 0
        self.rows, self.reward_threshold = envs * capacity, reward_threshold

        def column(dtype: torch.dtype = torch.int64) -> Tensor:
            return nn.Buffer(torch.zeros(self.rows, dtype=dtype))

        self.frames = nn.Buffer(torch.empty(self.rows, 64, 64, 3, dtype=torch.uint8))
        self.actions, self.rewards = column(), column(torch.float32)
        self.ends, self.lasts = column(torch.bool), column(torch.bool)
        self.stops = nn.Buffer(torch.full((self.rows,), self.rows))  # of episodes, finished or not
        self.starts, self.rewarded = column(), column()
        self.counts = nn.Buffer(torch.zeros(3, dtype=torch.int64))  # steps, episodes, rewarded rows

    def extend(self, steps: Steps) -> None:
        """Append arrays shaped (envs, T, ...)."""
        before, self.filled = self.filled, self.filled + steps["actions"].shape[1]
        for name in FIELDS:
            self.by_env(name)[:, before:] = torch.from_numpy(steps[name])
        origins = torch.arange(self.envs, device=self.stops.device) * self.capacity
        stops = torch.cat([self.lasts.nonzero()[:, 0] + 1, origins + self.filled]).unique()
        starts = nn.functional.pad(stops[:-1], (1, 0))
        starts = starts.maximum((stops - 1) // self.capacity * self.capacity)
        rewarded = (self.rewards.abs() > self.reward_threshold).nonzero()[:, 0]
        self.starts[: len(starts)], self.stops[: len(stops)] = starts, stops
        self.rewarded[: len(rewarded)] = rewarded
        self.counts.copy_(torch.tensor([self.envs * self.filled, len(stops), len(rewarded)]))

    def by_env(self, name: str) -> Tensor:
        return getattr(self, name).unflatten(0, (self.envs, self.capacity))[:, : self.filled]

    def rows_from(self, step: int) -> Tensor:
        """Each environment's rows from that step to the latest: (envs, steps)."""
        rows = torch.arange(self.rows, device=self.stops.device)
        return rows.view(self.envs, self.capacity)[:, step : self.filled]

    def draw(self, batch: int) -> Tensor:
        """Rows: an episode uniformly, then a place in it."""
        episodes = below(self.counts[1], batch)
        starts = self.starts[episodes]
        return starts + below(self.stops[episodes] - starts, batch)

    def _inside(self, rows: Tensor, wanted: Tensor) -> Tensor:
        """`wanted` (B, T), held to the episode of each of `rows` (B)."""
        episodes = torch.searchsorted(self.stops, rows, right=True)[:, None]
        return wanted.clamp(self.starts[episodes], self.stops[episodes] - 1)

    def window(self, rows: Tensor, first: int, stop: int) -> tuple[Tensor, Tensor]:
        """The rows at offsets `first` to `stop` − 1, and which are real. Others repeat an edge."""
        wanted = rows[:, None] + torch.arange(first, stop, device=rows.device)
        held = self._inside(rows, wanted)
        return held, held == wanted

    def draw_near_rewards(self, batch: int, share: float, steps: int) -> tuple[Tensor, Tensor]:
        """Rows, `share` of them with a reward within `steps` once there is any.

        With them comes the log of how much that raises the odds of a reward in such a segment.
        """
        rows, chosen = self.draw(batch), round(share * batch)
        if not chosen:
            return rows, self.rewards.new_zeros(())
        stored, _, rewards = self.counts
        picked = self.rewarded[below(rewards.clamp(min=1), chosen)]
        lead = torch.randint(steps, (chosen, 1), device=rows.device)
        near = self._inside(picked, picked[:, None] - lead)[:, 0]
        rows[:chosen] = near.where(rewards > 0, rows[:chosen])
        planted = chosen / batch / steps
        return rows, (planted / (1 - planted) * stored / rewards).log1p().where(rewards > 0, 0)
