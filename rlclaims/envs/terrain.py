"""Crafter's worlds, made for all cells at once: the stock game takes them one by one.

The thresholds and the order of the random draws are those of Crafter 1.8.3 (Hafner), and a test
compares the worlds.
"""

from typing import Any

import numpy as np
from crafter import engine, objects
from numba import njit
from opensimplex.internals import _init, _noise3

Lots = dict[Any, tuple[np.ndarray, float]]  # a prize: which cells draw for it, and what to beat


@njit(cache=True)
def _simplex(x: np.ndarray, y: np.ndarray, z: int, tables: tuple[np.ndarray, ...]) -> np.ndarray:
    """OpenSimplex's own array call fills whole grids, on threads that do not survive a fork."""
    return np.array([_noise3(x[i], y[i], z, *tables) for i in range(len(x))])


class _Noise:
    def __init__(self, seed: int, x: np.ndarray, y: np.ndarray) -> None:
        self._tables, self._x, self._y = _init(seed), x, y

    def __call__(self, layer: int, size: int, cells: Any = ..., along: str = "") -> np.ndarray:
        """Drawn out `along` x or y, it makes tunnels."""
        x, y = self._x[cells], self._y[cells]
        x, y = {"": (x, y), "x": (x / 5, 2 * y), "y": (2 * x, y / 5)}[along]
        return _simplex(x / size, y / size, layer, self._tables)

    def above(
        self, cells: np.ndarray, level: float, layer: int, size: int, along: str = ""
    ) -> np.ndarray:
        found = cells.copy()
        found[cells] = self(layer, size, cells, along) > level
        return found


def _draw(random: np.random.RandomState, lots: Lots) -> dict[int, Any]:
    """Cell after cell, each draws for its prizes in turn until it wins one."""
    prizes, (entrants, bars) = list(lots), zip(*lots.values(), strict=True)
    won: dict[int, Any] = {}
    for cell, lot in np.argwhere(np.stack(entrants, axis=1)).tolist():
        if cell not in won and random.random_sample() > bars[lot]:
            won[cell] = prizes[lot]
    return won


def _land(noise: _Noise, distance: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray, Lots]:
    """What lies over the grass, which paths are tunnels, and where ores and trees may be."""
    clearing = 1 / (1 + np.exp(-(4 - distance + 2 * noise(8, 3))))
    wet = noise(3, 15) + 0.15 * noise(3, 5) + 0.1 - 2 * clearing
    height = (noise(0, 15) + 0.3 * noise(0, 5)) / 1.3 - (4 * clearing + 0.3 * wet)
    high, low = (clearing <= 0.5) & (height > 0.15), (clearing <= 0.5) & (height <= 0.15)
    caves = noise.above(high & (height > 0.3), 0.15, 6, 7)
    tunnels = noise.above(high & ~caves, 0.4, 7, 3, "y")
    tunnels |= noise.above(high & ~caves & ~tunnels, 0.4, 7, 3, "x")
    rock = high & ~caves & ~tunnels
    sand = noise.above(low & (wet > 0.25) & (wet <= 0.35), -0.2, 4, 9)
    water = low & ~sand & (wet > 0.3)
    lava = noise.above(rock & (height > 0.3), 0.35, 6, 5)
    cover = {"path": caves | tunnels, "stone": rock, "lava": lava, "sand": sand, "water": water}
    lots = {
        "coal": (noise.above(rock, 0, 1, 8), 0.85),
        "iron": (noise.above(rock, 0.4, 2, 6), 0.75),
        "diamond": (rock & (height > 0.18), 0.994),
        "tree": (noise.above(low & ~sand & ~water, 0, 5, 7), 0.8),
    }
    return cover, tunnels, lots


def generate(world: engine.World, player: objects.Player) -> None:
    """Fill an empty world, around the player."""
    x, y = np.indices(world.area).reshape(2, -1)
    distance = np.sqrt((x - player.pos[0]) ** 2 + (y - player.pos[1]) ** 2)
    cover, tunnels, lots = _land(_Noise(world.random.randint(0, 2**31 - 1), x, y), distance)
    ground, ids = world._mat_map.ravel(), world._mat_ids
    ground[:] = ids["grass"]
    for material, cells in cover.items():
        ground[cells] = ids[material]
    for cell, material in _draw(world.random, lots).items():
        ground[cell] = ids[material]
    grass = ground == ids["grass"]
    creatures = {
        objects.Cow: (grass & (distance > 3), 0.985),
        objects.Zombie: ((grass | cover["path"] | cover["sand"]) & (distance > 10), 0.993),
        objects.Skeleton: (tunnels, 0.95),
    }
    for cell, kind in _draw(world.random, creatures).items():
        hunts = () if kind is objects.Cow else (player,)
        world.add(kind(world, (x[cell], y[cell]), *hunts))
