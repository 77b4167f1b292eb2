"""The claims' parts, from the tables with a row for each seed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from rlclaims import stats
from rlclaims.stats import Estimate
from rlclaims.studies.cer import wording
from rlclaims.studies.cer.names import LITERAL, NAMES
from rlclaims.studies.cer.thresholds import FEWEST_SEEDS
from rlclaims.verdicts import ALPHA, UNDEFINED, Part, Rule

LEFT_OUT = "the parameters leave out runs that it needs"


def part(
    measure: str,
    values: pd.Series,
    rule: Rule,
    words: Callable[[Estimate], str],
    interval: Callable[[pd.Series, float], Estimate] = stats.mean,
) -> Part:
    """On a number for each seed."""
    if values.empty or values.isna().any():
        return Part(measure, lambda alpha: UNDEFINED, rule, untested=LEFT_OUT)
    few = f"a verdict takes {FEWEST_SEEDS} seeds and there are {len(values)}"
    untested = few if len(values) < FEWEST_SEEDS else ""
    return Part(measure, partial(interval, values), rule, words=words, untested=untested)


def share(successes: pd.Series, alpha: float) -> Estimate:
    return stats.proportion(int(successes.sum()), len(successes), alpha)


class Seeds:
    def __init__(self, table: pd.DataFrame) -> None:
        self._arms = {
            keys: runs.set_index("seed")
            for keys, runs in table.groupby(["reading", "experiment", "algorithm"])
            if len(runs)
        }

    def of(
        self, experiment: str, algorithm: str, column: str = "final_return", reading: str = LITERAL
    ) -> pd.Series:
        """By seed. Empty if that was not run."""
        runs = self._arms.get((reading, experiment, algorithm))
        return pd.Series(dtype=float) if runs is None else runs[column].astype(float)

    def gain(
        self,
        experiments: Sequence[str],
        a: str,
        b: str,
        column: str = "final_return",
        reading: str = LITERAL,
    ) -> pd.Series:
        """Each seed's a − b, averaged over the experiments."""
        gains = [
            self.of(name, a, column, reading) - self.of(name, b, column, reading)
            for name in experiments
        ]
        return pd.concat(gains, axis=1).mean(axis=1, skipna=False)

    def versus(
        self,
        experiments: Sequence[str],
        a: str,
        b: str,
        rule: Rule,
        reading: str = LITERAL,
        where: str = "",
    ) -> Part:
        """The paired difference in final return. `where` follows the measure and its words."""
        found = part(
            f"{NAMES[a]} − {NAMES[b]}, final return{where}",
            self.gain(experiments, a, b, reading=reading),
            rule,
            lambda gain: wording.lead(NAMES[a], NAMES[b], gain) + where,
        )
        if found.untested == LEFT_OUT:
            return found
        area = stats.mean(self.gain(experiments, a, b, "area", reading), ALPHA)
        return replace(found, area=area)
