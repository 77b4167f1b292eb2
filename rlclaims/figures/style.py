"""What all figures share."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL.Image import Image

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import PALETTE

MARKERS = "os^Dvx"
DASHES = {"cer": "-", "dqn": "--", "per": "-.", "cer_nocontrast": ":"}

Drawn = tuple[Figure | None, pd.DataFrame | None]  # a figure, and the data in it


class Exhibit(NamedTuple):
    name: str  # its files, relative to reports/ and without a suffix
    title: str
    caption: str
    draw: Callable[[Results], Drawn]
    animate: Callable[[Results], list[Image]] | None = None  # the frames of a GIF beside it
    scale: str = ""  # what it shows, if that is not what the study's scale says
    stage: str = ""  # whose results it shows, such as `analyze@${models.judged}`
    for_paper: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame  # what its LaTeX table shows


def use_style() -> None:
    rc = {"pdf.fonttype": 42, "text.parse_math": False, "grid.color": "0.92"}
    sns.set_theme("paper", "whitegrid", PALETTE, rc=rc)


def panels(
    rows: int, columns: int, size: tuple[float, float], **options: Any
) -> tuple[Figure, np.ndarray]:
    figure = Figure(size, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def one_panel(width: float = 6, height: float = 3.6) -> tuple[Figure, Axes]:
    figure, axes = panels(1, 1, (width, height))
    return figure, axes[0, 0]


def nothing(reason: str) -> Drawn:
    figure, axes = one_panel(6, 1.2)
    axes.text(0.5, 0.5, f"Nothing to show: {reason}.", ha="center", va="center")
    axes.set_axis_off()
    return figure, None


def picture(axes: Axes, pixels: np.ndarray, **options: Any) -> None:
    """Enlarged without blur."""
    axes.imshow(pixels, interpolation="nearest", **options)
    axes.set_axis_off()


def intervals(
    axes: Axes,
    table: pd.DataFrame,
    label: str,
    value: str = "value",
    hue: str | None = None,
    order: Sequence[str] | None = None,
    colours: dict[str, str] | None = None,
) -> None:
    """A row of points with 95% intervals for each label, first at the top."""
    order = list(dict.fromkeys(table[label]) if order is None else order)
    low, high = ("low", "high") if value == "value" else (f"{value}_low", f"{value}_high")
    groups = list(table.groupby(hue, sort=False)) if hue else [("", table)]
    for i, (name, rows) in enumerate(groups):
        y = rows[label].map(order.index).to_numpy(float) + 0.7 * ((i + 0.5) / len(groups) - 0.5)
        colour = (colours or {}).get(name, PALETTE[i % len(PALETTE)])
        axes.hlines(y, rows[low], rows[high], color=colour, linewidth=1.3)
        axes.plot(rows[value], y, MARKERS[i % len(MARKERS)], color=colour, markersize=4, label=name)
    axes.set_yticks(range(len(order)), [str(name).replace("_", " ") for name in order])
    axes.set_ylim(len(order) - 0.4, -0.6)


def legend_above(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(
        handles, labels, loc="outside upper center", ncols=max(len(labels), 1), frameon=False
    )
