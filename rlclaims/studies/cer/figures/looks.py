"""What the replay study's figures share."""

import pandas as pd
from matplotlib.axes import Axes

from rlclaims.artifacts.results import Results
from rlclaims.studies.cer.names import LITERAL, label_of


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
