"""A user's own episodes, from the npz files that `crafter.Recorder` writes."""

from pathlib import Path

import numpy as np

from rlclaims.envs.screen import ACHIEVEMENTS, ACTIONS, COLUMNS, FRAME, ITEMS, ROWS, TILES
from rlclaims.errors import UserError

FEWEST_FILES = 4
INVENTORY = [f"ainventory_{item}" for item in ITEMS]
UNLOCKED = [f"achievement_{name}" for name in ACHIEVEMENTS]
NEEDED = [
    "image",
    "action",
    "reward",
    "done",
    "discount",
    "semantic",
    "player_pos",
    *INVENTORY,
    *UNLOCKED,
]


def recordings(folder: Path) -> list[Path]:
    """In the order of their names, which is that of their recording."""
    files = sorted(path for path in folder.glob("*.npz") if not path.name.startswith("."))
    if len(files) < FEWEST_FILES:
        raise UserError(
            f"{folder} holds {len(files)} npz files, and the study needs at least {FEWEST_FILES}. "
            "crafter.Recorder writes one for each finished episode, with save_episode=True."
        )
    return files


def _columns(path: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(path, allow_pickle=False) as archive:
            found = {name: archive[name] for name in NEEDED if name in archive}
    except Exception as error:  # NumPy and zipfile have many kinds for a damaged file
        raise UserError(f"{path} is damaged, or no npz file ({error})") from error
    if missing := [name for name in NEEDED if name not in found]:
        raise UserError(f"{path} lacks {', '.join(missing[:5])}, which crafter.Recorder writes")
    image = found["image"]
    if image.shape[1:] != (FRAME, FRAME, 3) or image.dtype != np.uint8:
        raise UserError(f"{path} has {image.dtype} images {image.shape[1:]}, not uint8 (64, 64, 3)")
    if len({len(column) for column in found.values()}) > 1 or len(image) < 3:
        raise UserError(f"{path} must hold at least 2 steps, and as many in each of its arrays")
    if not np.isin(found["action"], range(ACTIONS)).all():
        raise UserError(f"{path} has actions other than Crafter's 0 to {ACTIONS - 1}")
    return found


def read_recording(path: Path) -> dict[str, np.ndarray]:
    """As `play` gives an episode: a row holds what was seen, and then the action and its outcome.

    The recorder has no true tiles for the first frame, so that one is left out.
    """
    found = _columns(path)
    seen, after = slice(1, -1), slice(2, None)
    margins = [(0, 0), (COLUMNS // 2,) * 2, (ROWS // 2,) * 2]  # beyond the edge is class 0
    worlds = np.pad(found["semantic"][seen], margins)
    views = zip(worlds, found["player_pos"][seen], strict=True)
    tiles = np.stack([world[x : x + COLUMNS, y : y + ROWS].T for world, (x, y) in views])
    if (tiles[:, ROWS // 2, COLUMNS // 2] != TILES.index("player")).any():
        raise UserError(f"{path} has a semantic map without the player at player_pos")
    died = found["discount"][after] == 0
    return {
        "frames": found["image"][seen],
        "tiles": tiles.astype(np.uint8),
        "inventory": np.stack([found[name][seen] for name in INVENTORY], 1).astype(np.uint8),
        "achievements": np.stack([found[name][after] > 0 for name in UNLOCKED], 1),
        "actions": found["action"][after].astype(np.int64),
        "rewards": found["reward"][after].astype(np.float64),
        "terminated": died,
        "truncated": found["done"][after].astype(bool) & ~died,
    }
