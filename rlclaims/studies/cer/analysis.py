"""From the replay study's runs to its tables."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from rlclaims import stats
from rlclaims.studies.cer import luck
from rlclaims.studies.cer.measures import Runs, arm_tables
from rlclaims.studies.cer.names import LITERAL, NOISE, SHORT, TD
from rlclaims.studies.cer.params import ALGORITHMS, Arm, TrainCer
from rlclaims.verdicts import ALPHA

KEYS = ["reading", "experiment", "algorithm"]
SEED_COLUMNS = [*KEYS, "seed", "final_return", "greedy_return", "area", "optimal"]
CAUSES = ["found_prize", "dead_units", "admitted_waypoints"]
OTHER, EXPLORATORY = "other", "exploratory"  # the families of readings, each corrected as one
_ARM_TABLES = (
    "seeds", "curves", "seed_curves", "probes", "action_values", "buffer_share", "buffer_map",
)  # fmt: skip
_COMPARED = ["difference", "corrected", "area", "optimal", "improvement"]


def _with_interval(name: str, found: stats.Estimate) -> dict[str, float]:
    return {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}


def summary(seeds: pd.DataFrame, params: TrainCer) -> pd.DataFrame:
    rows = []
    for keys, runs in seeds.groupby(KEYS, sort=False):
        final = runs["final_return"]
        rows.append(
            dict(zip(KEYS, keys, strict=True))
            | {"seeds": len(runs), "exploratory": params.readings[keys[0]].exploratory}
            | _with_interval("final_return", stats.mean(final))
            | _with_interval("iqm", stats.bootstrap(final, stats.interquartile_mean))
            | _with_interval("optimal", stats.proportion(int(runs["optimal"].sum()), len(runs)))
            | runs[["area", *CAUSES]].mean().to_dict()
        )
    return pd.DataFrame(rows)


def family(reading: str, params: TrainCer) -> str:
    """Empty for a reading that a claim rests on, that is a check, or that changes nothing."""
    if reading in (LITERAL, NOISE, TD, SHORT) or not params.readings[reading].changes:
        return ""
    return EXPLORATORY if params.readings[reading].exploratory else OTHER


def _compared(algorithms: list[str]) -> list[tuple[str, str]]:
    """CER against the paper's others, and a user's rule against all of the paper's."""
    ours = [name for name in ALGORITHMS if name in algorithms]
    subjects = [name for name in algorithms if name == "cer" or name not in ALGORITHMS]
    subjects.sort(key=lambda name: name != "cer")
    return [(name, baseline) for name in subjects for baseline in ours if baseline != name]


def comparisons(seeds: pd.DataFrame, params: TrainCer) -> pd.DataFrame:
    """Paired by seed. CER − DQN also gets an interval corrected for its family (Bonferroni)."""
    pairs = [
        (reading, experiment, a, b, runs)
        for (reading, experiment), runs in seeds.groupby(KEYS[:2], sort=False)
        for a, b in _compared(list(runs["algorithm"].unique()))
    ]
    families = [family(r, params) if (a, b) == ("cer", "dqn") else "" for r, _, a, b, _ in pairs]
    rows: list[list[Any]] = []
    for (reading, experiment, a, b, runs), kin in zip(pairs, families, strict=True):
        ours, theirs = (runs[runs["algorithm"] == x].set_index("seed").sort_index() for x in (a, b))
        final = ours["final_return"], theirs["final_return"]
        rows.append(
            [
                *(reading, experiment, a, b, len(ours), params.readings[reading].exploratory, kin),
                *stats.difference(*final),
                *stats.difference(*final, ALPHA / families.count(kin) if kin else ALPHA),
                *stats.difference(ours["area"], theirs["area"]),
                *stats.difference(ours["optimal"], theirs["optimal"]),
                *stats.probability_of_improvement(*final),
            ]
        )
    measures = [name + end for name in _COMPARED for end in ("", "_low", "_high")]
    labels = [*KEYS, "baseline", "seeds", "exploratory", "family"]
    return pd.DataFrame(rows, columns=labels + measures).drop(columns="corrected")


def table1(params: TrainCer) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for name, experiment in params.experiments.items():
        run = experiment.under(params.learning)
        schedule, best = run.model_dump(exclude={"grid"}), run.grid.best_return
        rows.append({"experiment": name, **run.grid.model_dump(), **schedule, "best_return": best})
    return pd.DataFrame(rows)


def tables(params: TrainCer, load: Callable[[str, Arm], Runs]) -> dict[str, pd.DataFrame]:
    """Only one arm's runs are in memory at a time."""
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in _ARM_TABLES}
    for arm in params.arms:
        for experiment in params.experiments_of(arm.reading):
            grid = params.experiments[experiment].under(arm.learning).grid
            keys = dict(zip(KEYS, (arm.reading, experiment, arm.algorithm), strict=True))
            for name, table in arm_tables(arm, load(experiment, arm), grid):
                if name != "probes" or experiment == "exp3":  # Experiment 5 follows that one
                    parts[name].append(table.assign(**keys)[[*KEYS, *table]])
    found = {
        name: pd.concat(own, ignore_index=True) if own else pd.DataFrame(columns=KEYS)
        for name, own in parts.items()
    }
    seeds = found["seeds"]
    return found | {
        "seeds": seeds[SEED_COLUMNS],
        "summary": summary(seeds, params),
        "comparisons": comparisons(seeds, params),
        "orderings": luck.orderings(seeds),
        "seeds_needed": luck.seeds_needed(seeds),
        "table1": table1(params),
    }
