"""From one arm's runs to its numbers and curves. Every array has a row for each seed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rlclaims import stats
from rlclaims.envs.grid import Grid
from rlclaims.studies.cer.names import LITERAL
from rlclaims.studies.cer.params import PAPER_SEEDS, Arm
from rlclaims.studies.cer.thresholds import (
    FINAL_EPISODES,
    SEPARATED_BY,
    SEPARATED_FOR,
)

WINDOW = 25  # Figure 3 smooths over ± this many episodes
POINTS = 50
PROBES = "before_up", "before_right", "after_right", "after_down"
Runs = dict[str, np.ndarray]


def first_separated(
    gaps: np.ndarray, above: float = SEPARATED_BY, lasting: int = SEPARATED_FOR
) -> np.ndarray:
    """The first episode from which a gap stays above a level, or the run's length if none."""
    episodes = gaps.shape[1]
    totals = np.pad((gaps > above).cumsum(axis=1, dtype=np.int32), ((0, 0), (1, 0)))
    lasts = totals[:, lasting:] - totals[:, :-lasting] == lasting
    starts = np.arange(lasts.shape[1], dtype=np.int32)
    return np.where(lasts, starts, episodes).min(axis=1, initial=episodes)


def found_prize(endings: np.ndarray, grid: Grid) -> np.ndarray:
    """Whether any episode reached the goal with the waypoints that pay most."""
    richest = np.flatnonzero(np.equal(grid.prizes, max(grid.prizes)))
    return np.asarray(np.isin(endings, richest).any(axis=1))


def _mean(rows: np.ndarray) -> np.ndarray:
    return rows.mean(axis=1, dtype=np.float64)


def smooth(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few episodes (from 0), and each row's mean over the window around them."""
    at = np.unique(np.linspace(0, curves.shape[1] - 1, POINTS).round().astype(int))
    return at, np.stack([_mean(curves[:, max(i - WINDOW, 0) : i + WINDOW + 1]) for i in at], 1)


def _mean_curve(episodes: np.ndarray, curves: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame([stats.mean(column) for column in curves.T]).round(4)
    table.insert(0, "episode", episodes + 1)
    return table


def _seeds(runs: Runs, grid: Grid) -> pd.DataFrame:
    steps, at_waypoints = runs["admitted"].T if "admitted" in runs else (0, 0)
    return pd.DataFrame(
        {
            "seed": runs["seed"],
            "final_return": _mean(runs["returns"][:, -FINAL_EPISODES:]).round(4),
            "greedy_return": runs["greedy_return"].round(4),
            "area": _mean(runs["returns"]).round(3),
            "optimal": np.isclose(runs["greedy_return"], grid.best_return, 0, 1e-6),
            "found_prize": found_prize(runs["endings"], grid),
            "dead_units": runs["dead_units"],
            "admitted_waypoints": stats.ratio(at_waypoints, steps),
        }
    )


def _probes(runs: Runs) -> pd.DataFrame:
    values = runs["action_values"]
    before, after = values[..., 0] - values[..., 1], values[..., 2] - values[..., 3]
    return pd.DataFrame(
        {
            "seed": runs["seed"],
            "probes_held": _mean(runs["probes_held"]).round(4),
            "gap_before": _mean(before).round(4),
            "gap_after": _mean(after).round(4),
            "first_separated": first_separated(before),
        }
    )


def _buffer_tables(runs: Runs, grid: Grid) -> Iterator[tuple[str, pd.DataFrame]]:
    (seeds, episodes), checkpoints = runs["returns"].shape, runs["waypoint_share"].shape[1]
    ends = np.ceil(np.arange(1, checkpoints + 1) * episodes / checkpoints).astype(int)
    yield "buffer_share", _mean_curve(ends - 1, runs["waypoint_share"])
    held = runs["held"].reshape(seeds, -1, grid.size**2).sum(axis=1)
    y, x = np.divmod(np.arange(grid.size**2), grid.size)
    share = (held / held.sum(axis=1, keepdims=True).clip(1)).mean(axis=0)
    yield "buffer_map", pd.DataFrame({"x": x, "y": y, "share": share})


def arm_tables(arm: Arm, runs: Runs, grid: Grid) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "seeds", _seeds(runs, grid)
    at, curves = smooth(runs["returns"])
    ten = curves[:PAPER_SEEDS]
    paper = {"ten_seeds": ten.mean(0).round(4), "ten_seeds_sd": ten.std(0).round(4)}
    yield "curves", _mean_curve(at, curves).assign(**paper)
    singles = pd.DataFrame(ten.round(2)).add_prefix("point")
    singles.insert(0, "seed", runs["seed"][:PAPER_SEEDS])
    yield "seed_curves", singles
    if arm.reading == LITERAL and arm.probed:
        yield "probes", _probes(runs)
        for i, probe in enumerate(PROBES):
            values = _mean_curve(*smooth(runs["action_values"][..., i]))
            yield "action_values", values.assign(probe=probe)
    if arm.reading == LITERAL and arm.algorithm == "cer":
        yield from _buffer_tables(runs, grid)
