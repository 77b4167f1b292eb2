"""What the replay study's figures share."""

from collections.abc import Iterable
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import COLOURS, GREY, RED
from rlclaims.studies.cer.names import LITERAL, label_of

RULE_COLOURS = RED, "#000000", "#56B4E9", GREY  # for a user's rules, in turn


def colours(algorithms: Iterable[str]) -> dict[str, str]:
    spare = cycle(RULE_COLOURS)
    return {name: COLOURS.get(name) or next(spare) for name in dict.fromkeys(algorithms)}


def literal(results: Results, name: str) -> pd.DataFrame:
    table = results.table(f"analyze_cer/{name}")
    return table[table["reading"] == LITERAL]


def band(axes: Axes, curve: pd.DataFrame, label: str, colour: str, dashes: str = "-") -> None:
    axes.plot(curve["episode"], curve["value"], dashes, color=colour, label=label)
    axes.fill_between(
        curve["episode"], curve["low"], curve["high"], color=colour, alpha=0.18, linewidth=0
    )
    axes.set(xlabel="Episode")


def reading_labels(table: pd.DataFrame) -> pd.Series:
    status = table["exploratory"].map({True: " (exploratory)", False: ""})
    return table["reading"].map(label_of) + status + table["seeds"].map(", {:,} seeds".format)
