"""Heatmaps that depend only on a code and its position, and so are looked up and not recomputed."""

from typing import NamedTuple, Self

import numpy as np


class Table(NamedTuple):
    """Made-up frames' tokens, among which each (code, position) in use stands at least once."""

    tokens: np.ndarray  # (rows, positions)
    row: np.ndarray  # (codes, positions): where each stands

    @classmethod
    def of(cls, tokens: np.ndarray, codes: int) -> Self:
        used = [np.unique(column) for column in tokens.T]
        rows, row = max(map(len, used)), np.zeros((codes, len(used)), np.int64)
        for position, own in enumerate(used):
            row[own, position] = np.arange(len(own))
        return cls(np.stack([np.pad(own, (0, rows - len(own)), "edge") for own in used], 1), row)

    def look_up(self, values: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """`values` (rows, positions, ...) are of this table's tokens. Returns those of `tokens`."""
        position = np.arange(tokens.shape[1])
        return values[self.row[tokens, position], position]


def own_cells(frames: int, grid: tuple[int, int]) -> dict[str, np.ndarray]:
    """The maps of a control, which has no learned decoder: each token's own cell."""
    positions = grid[0] * grid[1]
    cells = np.eye(positions, dtype=np.float32).reshape(positions, *grid)
    return {
        "maps": np.broadcast_to(cells, (frames, *cells.shape)),
        "peaks": np.ones((frames, positions), np.float32),
    }
