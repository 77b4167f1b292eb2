"""Crafter as a Gymnasium environment that repeats exactly and knows its true tiles.

Crafter has no hooks for this, so private parts of our own instances are replaced. The version is
pinned, and a test compares every frame with the stock game's.
"""

from collections import defaultdict
from functools import cache, lru_cache
from typing import Any

import crafter
import gymnasium
import numpy as np
from crafter import engine, objects

from rlclaims.envs import terrain
from rlclaims.envs.screen import ACHIEVEMENTS, ACTIONS, COLUMNS, FRAME, ITEMS, ROWS, TILES, UNIT


class _OrderedSet(dict[Any, None]):
    def add(self, item: Any) -> None:
        self[item] = None

    def remove(self, item: Any) -> None:
        del self[item]


class _World(engine.World):
    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        # Despawning picks from these, and a plain set's order follows memory addresses.
        self._chunks: dict[Any, _OrderedSet] = defaultdict(_OrderedSet)


class Player(objects.Player):
    """It keeps the stock class's name, from which a creature's tile is read."""

    def distance(self, target: Any) -> int:
        """Asked of every creature at every step, and NumPy is slow on two numbers."""
        (x, y), (own_x, own_y) = getattr(target, "pos", target).tolist(), self.pos.tolist()
        return abs(x - own_x) + abs(y - own_y)


def _window(plane: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The part in view of a plane of the world, indexed [x, y], with zeros beyond the edge."""
    left, top = int(centre[0]) - COLUMNS // 2, int(centre[1]) - ROWS // 2
    inside = plane[max(left, 0) : left + COLUMNS, max(top, 0) : top + ROWS]
    x, y = max(-left, 0), max(-top, 0)
    view = np.zeros((COLUMNS, ROWS), plane.dtype)
    view[x : x + inside.shape[0], y : y + inside.shape[1]] = inside
    return view


class _View(engine.LocalView):
    """The stock view, with the ground drawn by one lookup and only visible creatures visited."""

    def __init__(self, world: _World, textures: engine.Textures) -> None:
        super().__init__(world, textures, [COLUMNS, ROWS])
        ground = [textures.get(name, (UNIT, UNIT))[..., :3] for name in crafter.constants.materials]
        self._ground = np.stack([np.full_like(ground[0], 127), *ground])
        self.tiles = np.zeros((ROWS, COLUMNS), np.uint8)

    def __call__(self, player: Any, unit: np.ndarray) -> np.ndarray:
        tiles = _window(self._world._mat_map, player.pos)
        canvas = self._ground[tiles].transpose(0, 2, 1, 3, 4).reshape(COLUMNS * UNIT, -1, 3)
        creatures = _window(self._world._obj_map, player.pos)
        for x, y in zip(*creatures.nonzero(), strict=True):
            creature = self._world._objects[creatures[x, y]]
            texture = self._textures.get(creature.texture, unit)
            engine._draw_alpha(canvas, (x * UNIT, y * UNIT), texture)
            tiles[x, y] = TILES.index(type(creature).__name__.lower())
        self.tiles = tiles.T.copy()
        canvas = self._light(canvas, self._world.daylight)
        return self._sleep(canvas) if player.sleeping else canvas


@cache
def _item_view() -> engine.ItemView:
    return engine.ItemView(engine.Textures(crafter.constants.root / "assets"), [COLUMNS, 2])


@lru_cache(maxsize=4096)
def _draw_items(amounts: tuple[int, ...]) -> np.ndarray:
    return _item_view()(dict(zip(ITEMS, amounts, strict=True)), (UNIT, UNIT))


class Crafter(gymnasium.Env[np.ndarray, Any]):
    """`terminated` is death and `truncated` the time limit. The seed alone fixes the world."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}  # noqa: RUF012

    def __init__(self, length: int = 10_000, render_mode: str | None = None) -> None:
        self.observation_space = gymnasium.spaces.Box(0, 255, (FRAME, FRAME, 3), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.render_mode = render_mode
        self._game = game = crafter.Env(length=length, seed=0)
        game._world = _World(game._area, crafter.constants.materials, (12, 12))
        game._local_view = _View(game._world, game._textures)
        game._item_view = lambda inventory, unit: _draw_items(tuple(inventory.values()))
        game._sem_view = lambda: None  # the whole world's map, of which we need only the view
        self._frame = np.zeros((FRAME, FRAME, 3), np.uint8)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        game, world = self._game, self._game._world
        game._seed, game._step, game._unlocked = int(self.np_random.integers(2**31 - 1)), 0, set()
        world.reset(hash((game._seed, 1)) % (2**31 - 1))  # the stock game's first episode
        game._update_time()
        game._player = player = Player(world, np.array(world.area) // 2)
        game._last_health = player.health
        world.add(player)
        terrain.generate(world, player)
        self._frame = np.ascontiguousarray(game.render())
        return self._frame, self._info()

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < ACTIONS:
            raise ValueError(f"action must be 0 to {ACTIONS - 1}, not {action}")
        frame, reward, done, info = self._game.step(action)
        self._frame = np.ascontiguousarray(frame)
        died = info["discount"] == 0
        return self._frame, float(reward), died, bool(done) and not died, self._info()

    def render(self) -> Any:
        # The game's own render() draws night noise from the world's generator.
        return self._frame.copy()

    def _info(self) -> dict[str, Any]:
        player = self._game._player
        return {
            "tiles": self._game._local_view.tiles,
            "inventory": np.array([player.inventory[item] for item in ITEMS], np.uint8),
            "achievements": np.array([player.achievements[a] > 0 for a in ACHIEVEMENTS]),
        }
