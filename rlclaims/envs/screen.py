"""What is where in a Crafter frame."""

import numpy as np

FRAME = 64
UNIT = 7  # pixels a tile
ROWS, COLUMNS = 7, 9  # of the world in view; two rows of inventory slots follow
PLAYER = 3, 4  # its row and column, always
TILES = (
    "outside", "water", "grass", "stone", "path", "sand", "tree", "lava", "coal", "iron",
    "diamond", "table", "furnace", "player", "cow", "zombie", "skeleton", "arrow", "plant",
)  # fmt: skip
ITEMS = (
    "health", "food", "drink", "energy", "sapling", "wood", "stone", "coal", "iron", "diamond",
    "wood_pickaxe", "stone_pickaxe", "iron_pickaxe", "wood_sword", "stone_sword", "iron_sword",
)  # fmt: skip
ACHIEVEMENTS = (
    "collect_coal", "collect_diamond", "collect_drink", "collect_iron", "collect_sapling",
    "collect_stone", "collect_wood", "defeat_skeleton", "defeat_zombie", "eat_cow", "eat_plant",
    "make_iron_pickaxe", "make_iron_sword", "make_stone_pickaxe", "make_stone_sword",
    "make_wood_pickaxe", "make_wood_sword", "place_furnace", "place_plant", "place_stone",
    "place_table", "wake_up",
)  # fmt: skip
ACTIONS = 17


def covering_tokens(grid: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The token position whose cell holds the centre of each tile (63,) and item slot (16,)."""
    row, column = np.divmod(np.arange(ROWS * COLUMNS + len(ITEMS)), COLUMNS)
    y = ((row + 0.5) * UNIT * grid[0] / FRAME).astype(int)
    x = ((column + 0.5) * UNIT * grid[1] / FRAME).astype(int)
    position = y * grid[1] + x
    return position[: ROWS * COLUMNS], position[ROWS * COLUMNS :]
