"""R1 to R7: the replay paper's claims. docs/replay-study.md says when their rules were fixed."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from rlclaims import stats
from rlclaims.studies.cer.names import NAMES
from rlclaims.verdicts import UNDEFINED, Claim, Part, Rule

MARGIN = 0.5  # a smaller difference in return is negligible: a twentieth of the prize
BEATS = Rule(low=0, refuted_below=MARGIN)
LEFT_OUT = "the parameters leave out runs that it needs"
LIKE = Rule(-2, 2, inclusive=True)
RANKINGS = "R1", "R2", "R3", "R4"  # the claims on which the other readings bear


class Seeds:
    """Parts from seeds.csv. One whose runs the parameters leave out is not tested."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    def of(
        self, experiment: str, algorithm: str, column: str, reading: str = "literal"
    ) -> pd.Series:
        keys = self.table[["reading", "experiment", "algorithm"]]
        return self.table[(keys == [reading, experiment, algorithm]).all(axis=1)].set_index("seed")[
            column
        ]

    def versus(
        self,
        experiment: str,
        a: str,
        b: str,
        rule: Rule,
        column: str = "final_return",
        reading: str = "literal",
        measure: str = "",
    ) -> Part:
        def difference(column: str) -> Callable[[float], stats.Estimate]:
            return _mean(
                self.of(experiment, a, column, reading) - self.of(experiment, b, column, reading)
            )

        area = difference("area")(0.05) if column == "final_return" else None
        measure = measure or f"{NAMES[a]} − {NAMES[b]}, final return"
        untested = self.lacks(experiment, a, b, reading=reading)
        return Part(measure, difference(column), rule, area, untested=untested)

    def lacks(self, experiment: str, *algorithms: str, reading: str = "literal") -> str:
        run = all(len(self.of(experiment, a, "area", reading)) for a in algorithms)
        return "" if run else LEFT_OUT


def _mean(values: pd.Series) -> Callable[[float], stats.Estimate]:
    values = values.dropna()
    return cache(
        lambda alpha: stats.bootstrap(values, np.mean, alpha) if len(values) else UNDEFINED
    )


def claims(table: pd.DataFrame) -> list[Claim]:
    seeds = Seeds(table)
    others, cers = ("dqn", "per", "cer_nocontrast"), ("cer", "cer_nocontrast")
    evidence = ["cer/figure3.png", "cer/final_returns.png", "cer/forest.png", "cer/seeds.csv"]
    optimal = seeds.of("exp3", "cer", "optimal")
    success = partial(stats.proportion, int(optimal.sum()), len(optimal))
    experiments = table["experiment"].unique()
    claim = partial(Claim, corrected=True)
    return [
        claim(
            "R1",
            "With one waypoint on a small grid, CER beats DQN, PER and CER without contrast.",
            "CER ends highest",
            [seeds.versus("exp1", "cer", other, BEATS) for other in others],
            evidence,
        ),
        claim(
            "R2",
            "With two helpful waypoints, both kinds of CER beat DQN and PER, and all end far "
            "below the best return.",
            "both end higher; all far below 9.72",
            [seeds.versus("exp2", a, b, BEATS) for a in cers for b in ("dqn", "per")]
            + [
                Part(
                    f"{name}, final return",
                    _mean(seeds.of("exp2", a, "final_return")),
                    Rule(high=8),
                    untested=seeds.lacks("exp2", a),
                )
                for a, name in NAMES.items()
            ],
            evidence,
        ),
        claim(
            "R3",
            "On the large grid every CER seed reaches the best return, and the other algorithms "
            "end lower.",
            "10 of 10 seeds reach 9.78",
            [
                Part(
                    "share of CER seeds at the optimum",
                    success if len(optimal) else lambda alpha: UNDEFINED,
                    Rule(low=0.93, refuted_below=0.74),
                    untested=seeds.lacks("exp3", "cer"),
                ),
                *(seeds.versus("exp3", "cer", other, BEATS) for other in others),
            ],
            ["cer/summary.png", *evidence],
        ),
        claim(
            "R4",
            "With two waypoints that hurt alone, CER is like PER, and CER without contrast ends "
            "below DQN.",
            "CER ≈ PER; no contrast < DQN",
            [
                seeds.versus("exp4", "cer", "per", LIKE),
                seeds.versus("exp4", "dqn", "cer_nocontrast", BEATS),
            ],
            evidence,
        ),
        claim(
            "R5",
            "Before the waypoint, CER holds both actions and separates their values more clearly "
            "and sooner than DQN; after it, the two are alike.",
            "a clear, much faster separation",
            [
                seeds.versus(
                    "exp3",
                    "cer",
                    "dqn",
                    BEATS,
                    "gap_before",
                    measure="CER − DQN, value gap before W1",
                ),
                seeds.versus(
                    "exp3",
                    "dqn",
                    "cer",
                    BEATS,
                    "first_separated",
                    measure="episodes by which CER separates sooner",
                ),
                seeds.versus(
                    "exp3",
                    "cer",
                    "dqn",
                    Rule(-0.5, 0.5, inclusive=True),
                    "gap_after",
                    measure="CER − DQN, value gap after W1",
                ),
                Part(
                    "share of training with both actions in CER's buffer",
                    _mean(seeds.of("exp3", "cer", "probes_held")),
                    Rule(low=0.5),
                    untested=seeds.lacks("exp3", "cer"),
                ),
            ],
            ["cer/figure4.png", "cer/buffer.png", "cer/seeds.csv"],
        ),
        claim(
            "R6",
            "With a useless distance function, CER is no worse than DQN.",
            "untested there",
            [
                seeds.versus(
                    name,
                    "cer",
                    "dqn",
                    Rule(low=-1),
                    reading="noise_distance",
                    measure=f"CER with a noise distance − DQN, {name}",
                )
                for name in experiments
                if "noise_distance" in table["reading"].to_numpy()
            ],
            ["cer/forest.png", "cer/seeds.csv"],
        ),
        claim(
            "R7",
            "CER carries over to temporal-difference targets and other off-policy methods.",
            "untested there",
            [],
            [],
        ),
    ]


def other_readings(comparisons: pd.DataFrame) -> list[str]:
    """Notes on where CER beats DQN or loses to it, when the paper is read or changed otherwise."""
    table = comparisons.query("baseline == 'dqn' and reading not in ['literal', 'noise_distance']")
    if table.empty:
        return []

    def listed(rows: pd.DataFrame) -> str:
        by_reading = rows.groupby("reading", sort=False)["experiment"].agg(", ".join)
        return " and ".join(f"{name} ({where})" for name, where in by_reading.items()) or "none"

    kinds = {False: "other readings of the paper", True: "exploratory changes, on fresh seeds"}
    return [
        f"Of the {kinds[bool(exploratory)]}: CER beats DQN under "
        f"{listed(rows[rows['difference_low'] > 0])}; it loses under "
        f"{listed(rows[rows['difference_high'] < 0])}. "
        f"These are {len(rows)} intervals at 95%, not corrected for their number."
        for exploratory, rows in table.groupby("exploratory")
    ]
