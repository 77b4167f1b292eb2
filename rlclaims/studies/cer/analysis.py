"""From the replay study's runs to its tables."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlclaims import stats
from rlclaims.studies.cer.params import Arm, Experiment, TrainCer

FINAL_EPISODES = 100
WINDOW = 25  # Figure 3 smooths over ± this many episodes
POINTS = 50
PAPER_SEEDS = 10
SHOWN_SEEDS = 30  # single curves kept for the report
KEYS = ["reading", "experiment", "algorithm"]
PAPER_ORDERINGS = {
    "exp1": [("cer", "dqn"), ("cer", "per"), ("cer", "cer_nocontrast")],
    "exp2": [("cer", "dqn"), ("cer", "per"), ("cer_nocontrast", "dqn"), ("cer_nocontrast", "per")],
    "exp3": [("cer", "dqn"), ("cer", "per"), ("cer", "cer_nocontrast")],
    "exp4": [("dqn", "cer_nocontrast")],
}
Runs = dict[str, np.ndarray]  # a row for each seed


def first_separated(gaps: np.ndarray, above: float = 1, lasting: int = 50) -> np.ndarray:
    """The first episode from which a gap stays above 1 for 50, or the run's length if none."""
    totals = np.pad((gaps > above).cumsum(axis=1), ((0, 0), (1, 0)))
    lasts = totals[:, lasting:] - totals[:, :-lasting] == lasting
    return np.where(lasts, np.arange(lasts.shape[1]), gaps.shape[1]).min(
        axis=1, initial=gaps.shape[1]
    )


def smooth(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few episodes (from 0), and each row's mean over the window around them."""
    at = np.unique(np.linspace(0, curves.shape[1] - 1, POINTS).round().astype(int))
    return at, np.stack(
        [curves[:, max(i - WINDOW, 0) : i + WINDOW + 1].mean(axis=1) for i in at], 1
    )


def _mean_curve(curves: np.ndarray, episodes: np.ndarray) -> pd.DataFrame:
    means = stats.resampling_weights(len(curves), 2000) @ curves / len(curves)
    table = pd.DataFrame([stats.estimate(column) for column in means.T])
    table.insert(0, "episode", episodes + 1)
    return table


def _seeds(runs: Runs, experiment: Experiment) -> pd.DataFrame:
    values = runs["action_values"].astype(np.float64)
    before, after = values[..., 0] - values[..., 1], values[..., 2] - values[..., 3]
    return pd.DataFrame(
        {
            "seed": runs["seed"],
            "final_return": runs["returns"][:, -FINAL_EPISODES:].mean(axis=1),
            "greedy_return": runs["greedy_return"],
            "area": runs["returns"].mean(axis=1),
            "optimal": runs["greedy_return"] > experiment.grid.best_return - 1e-6,
            "found_prize": runs["returns"].max(axis=1)
            > max(experiment.grid.prizes) - 0.01 * experiment.grid.timeout - 1e-6,
            "dead_units": runs["dead_units"],
            "admitted_waypoints": stats.ratio(runs["admitted"][:, 1], runs["admitted"][:, 0]),
            "probes_held": runs["probes_held"].mean(axis=1),
            "gap_before": before.mean(axis=1),
            "gap_after": after.mean(axis=1),
            "first_separated": first_separated(before),
        }
    )


def _arm_tables(arm: Arm, runs: Runs, experiment: Experiment) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "seeds", _seeds(runs, experiment)
    at, curves = smooth(runs["returns"])
    ten = curves[:PAPER_SEEDS]
    yield "curves", _mean_curve(curves, at).assign(ten_seeds=ten.mean(0), ten_seeds_sd=ten.std(0))
    shown = pd.DataFrame(curves[:SHOWN_SEEDS].round(2)).add_prefix("point")
    shown.insert(0, "seed", runs["seed"][:SHOWN_SEEDS])
    yield "seed_curves", shown
    if arm.reading == "literal" and arm.algorithm in ("dqn", "cer"):
        for i, probe in enumerate(["before_up", "before_right", "after_right", "after_down"]):
            at, values = smooth(runs["action_values"][..., i].astype(np.float64))
            yield "action_values", _mean_curve(values, at).assign(probe=probe)
    if arm.algorithm == "cer":
        shares = runs["waypoint_share"]
        ends = np.ceil(
            np.arange(1, shares.shape[1] + 1) * runs["returns"].shape[1] / shares.shape[1]
        )
        yield "buffer_share", _mean_curve(shares, ends.astype(int) - 1)
    if arm.algorithm == "cer" and arm.reading == "literal":
        size = experiment.grid.size
        held = runs["held"].reshape(len(curves), -1, size**2).sum(axis=1)
        y, x = np.divmod(np.arange(size**2), size)
        share = (held / held.sum(axis=1, keepdims=True).clip(1)).mean(axis=0)
        yield "buffer_map", pd.DataFrame({"x": x, "y": y, "share": share})


def _with_interval(name: str, found: stats.Estimate) -> dict[str, float]:
    return {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}


def summary(seeds: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for keys, runs in seeds.groupby(KEYS, sort=False):
        final = runs["final_return"]
        rows.append(
            dict(zip(KEYS, keys, strict=True))
            | {"seeds": len(runs)}
            | _with_interval("final_return", stats.bootstrap(final))
            | _with_interval("iqm", stats.bootstrap(final, stats.interquartile_mean))
            | _with_interval("optimal", stats.proportion(int(runs["optimal"].sum()), len(runs)))
            | runs[["area", "found_prize", "dead_units", "admitted_waypoints"]].mean().to_dict()
        )
    return pd.DataFrame(rows)


def comparisons(seeds: pd.DataFrame) -> pd.DataFrame:
    """CER against each other algorithm, paired by seed."""
    rows = []
    for (reading, experiment), runs in seeds.groupby(KEYS[:2], sort=False):
        final, area = (
            runs.pivot(index="seed", columns="algorithm", values=v)
            for v in ("final_return", "area")
        )
        for other in final.columns.drop("cer") if "cer" in final else []:
            rows.append(
                {
                    "reading": reading,
                    "experiment": experiment,
                    "baseline": other,
                    "seeds": len(final),
                }
                | {"exploratory": runs["exploratory"].iloc[0]}
                | _with_interval("difference", stats.bootstrap(final["cer"] - final[other]))
                | _with_interval("area", stats.bootstrap(area["cer"] - area[other]))
                | _with_interval(
                    "improvement",
                    stats.probability_of_improvement(*final[["cer", other]].to_numpy().round(9).T),
                )
            )
    return pd.DataFrame(rows, columns=None if rows else ["reading", "experiment", "baseline"])


def orderings(seeds: pd.DataFrame) -> pd.DataFrame:
    """How often ten seeds, drawn at random from ours, show each ordering that the paper reports."""
    rows = []
    for experiment, runs in seeds[seeds["reading"] == "literal"].groupby("experiment", sort=False):
        final = runs.pivot(index="seed", columns="algorithm", values="final_return")
        draws = (
            np.random.default_rng(0).random((stats.DRAWS, len(final))).argsort()[:, :PAPER_SEEDS]
        )
        shown = {
            f"{a} > {b}": (final[a] - final[b]).to_numpy()[draws].mean(axis=1) > 0
            for a, b in PAPER_ORDERINGS.get(experiment, [])
            if a in final and b in final
        }
        if len(shown) > 1:
            shown["all at once"] = np.all(list(shown.values()), axis=0)
        rows += [(experiment, name, held.mean()) for name, held in shown.items()]
    return pd.DataFrame(rows, columns=["experiment", "ordering", "share_of_draws"])


def table1(params: TrainCer) -> pd.DataFrame:
    rows: list[dict[str, Any]] = [
        {
            "experiment": name,
            **e.grid.model_dump(),
            **e.model_dump(exclude={"grid"}),
            "best_return": e.grid.best_return,
        }
        for name, e in params.experiments.items()
    ]
    return pd.DataFrame(rows)


def tables(params: TrainCer, load: Callable[[str, Arm], Runs]) -> dict[str, pd.DataFrame]:
    names = ("seeds", "curves", "seed_curves", "action_values", "buffer_share", "buffer_map")
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in names}
    for arm in params.arms:
        for experiment, plan in params.experiments.items():
            for name, table in _arm_tables(arm, load(experiment, arm), plan):
                keys = dict(zip(KEYS, (arm.reading, experiment, arm.algorithm), strict=True))
                parts[name].append(table.assign(**keys)[[*KEYS, *table]])
    found = {
        name: pd.concat(p, ignore_index=True) if p else pd.DataFrame(columns=KEYS)
        for name, p in parts.items()
    }
    seeds = found["seeds"]
    seeds["exploratory"] = [params.readings[name].exploratory for name in seeds["reading"]]
    derived = {derive.__name__: derive(seeds) for derive in (summary, comparisons, orderings)}
    return found | derived | {"table1": table1(params)}
