"""A waypoint grid's dynamics as lookup tables, and the Gymnasium environment over them."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np

from rlclaims.envs.grid import PAPER_GRIDS, STEP_REWARD, Grid


class Dynamics(NamedTuple):
    """States are numbered as in `Grid.state`; the start is state 0."""

    features: np.ndarray  # (S, 3 or 4): x and y in [0, 1], then a flag for each waypoint
    successor: np.ndarray  # (S, 4)
    goal: np.ndarray  # (S,) bool
    prize: np.ndarray  # (S,): the terminal reward on arriving here, else 0
    flags: np.ndarray  # (S,)
    timeout: int


def dynamics(grid: Grid) -> Dynamics:
    last, waypoints = grid.size - 1, len(grid.prizes) // 2
    flags, y, x = np.indices((len(grid.prizes), grid.size, grid.size)).reshape(3, -1)
    to_x = np.clip(x[:, None] + [0, 0, -1, 1], 0, last)
    to_y = np.clip(y[:, None] + [1, -1, 0, 0], 0, last)
    to_flags = flags[:, None] | ((to_x == 0) & (to_y == last))
    if waypoints == 2:
        to_flags |= 2 * ((to_x == last) & (to_y == 0))
    goal = (x == last) & (y == last)
    columns = [x / last, y / last, *((flags >> bit) & 1 for bit in range(waypoints))]
    return Dynamics(
        features=np.stack(columns, axis=1).astype(np.float32),
        successor=(to_flags * grid.size + to_y) * grid.size + to_x,
        goal=goal,
        prize=goal * np.array(grid.prizes, np.float64)[flags],
        flags=flags.copy(),
        timeout=grid.timeout,
    )


class Waypoints(gymnasium.Env[np.ndarray, Any]):
    """Actions are up, down, left, right. `grid` is a `Grid` or one of the paper's four."""

    def __init__(self, grid: Grid | int = 1) -> None:
        self._world = dynamics(grid if isinstance(grid, Grid) else PAPER_GRIDS[grid])
        self.observation_space = gymnasium.spaces.Box(0, 1, self._world.features.shape[1:])
        self.action_space = gymnasium.spaces.Discrete(4)
        self._state = self._steps = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._steps = 0
        return self._world.features[0].copy(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < 4:
            raise ValueError(f"action must be 0 to 3, not {action}")
        world = self._world
        self._state = state = world.successor[self._state, action]
        self._steps += 1
        arrived = bool(world.goal[state])
        timed_out = self._steps >= world.timeout and not arrived
        reward = STEP_REWARD + float(world.prize[state])
        return world.features[state].copy(), reward, arrived, timed_out, {}
