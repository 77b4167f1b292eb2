"""What a study with fewer seeds would show, and how many each difference needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlclaims import stats
from rlclaims.studies.cer.names import LITERAL
from rlclaims.studies.cer.thresholds import MARGIN, PAPER_AHEAD, PAPER_ALIKE, POWER

STUDY_SIZES = 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000
STUDIES = 4000  # simulated at each size
AHEAD, ALIKE, ALL = ">", "≈", "all at once"
PAIR = ["experiment", "first", "relation", "second"]


def _pairs(seeds: pd.DataFrame) -> Iterator[tuple[str, dict[tuple[str, str, str], np.ndarray]]]:
    """For each experiment, each seed's difference in each comparison that the paper makes."""
    for experiment, runs in seeds[seeds["reading"] == LITERAL].groupby("experiment", sort=False):
        final = runs.pivot(index="seed", columns="algorithm", values="final_return")
        differences = {
            (a, relation, b): (final[a] - final[b]).to_numpy()
            for relation, reported in ((ALIKE, PAPER_ALIKE), (AHEAD, PAPER_AHEAD))
            for a, b in reported.get(experiment, [])
            if a in final and b in final
        }
        if differences:
            yield experiment, differences


def orderings(seeds: pd.DataFrame) -> pd.DataFrame:
    """The chance that the means of n seeds, drawn from ours with replacement, are as reported."""
    rows: list[tuple[Any, ...]] = []
    for experiment, differences in _pairs(seeds):
        values, random = np.stack(list(differences.values())), np.random.default_rng(0)
        totals, drawn = np.zeros((len(values), STUDIES)), 0
        for size in STUDY_SIZES:  # each simulated study grows by further seeds
            picks = random.integers(values.shape[1], size=(STUDIES, size - drawn))
            totals, drawn = totals + [row[picks].sum(axis=1) for row in values], size
            shown = {
                pair: means > 0 if pair[1] == AHEAD else abs(means) <= MARGIN
                for pair, means in zip(differences, totals / size, strict=True)
            }
            if len(shown) > 1:
                shown["", ALL, ""] = np.all(list(shown.values()), axis=0)
            rows += [(experiment, *pair, size, held.mean()) for pair, held in shown.items()]
    return pd.DataFrame(rows, columns=[*PAIR, "seeds", "chance"])


def seeds_needed(seeds: pd.DataFrame) -> pd.DataFrame:
    """To show each difference that we measured, and one at either end of its interval."""
    rows = []
    for experiment, differences in _pairs(seeds):
        for pair, values in differences.items():
            found, spread = stats.mean(values), values.std(ddof=1)
            gains = found.value, max(-found.low, found.high), max(found.low, -found.high, 0), MARGIN
            needed = [stats.seeds_needed(gain, spread, power=POWER) for gain in gains]
            rows.append((experiment, *pair, *found, spread, *needed))
    ends = "", "_low", "_high"
    columns = [f"difference{end}" for end in ends] + ["spread"] + [f"needed{end}" for end in ends]
    return pd.DataFrame(rows, columns=[*PAIR, *columns, "needed_for_margin"])
