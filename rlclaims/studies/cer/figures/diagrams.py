"""The replay paper's Figures 1 and 2, and its Table I."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import BLUE, GREEN, GREY, ORANGE
from rlclaims.figures.style import Drawn, Exhibit, panels
from rlclaims.studies.cer.names import title_of


def _chain(axes: Axes, nodes: list[tuple[str, float, float]], colour: str) -> None:
    for name, x, y in nodes:
        circle = {"boxstyle": "circle,pad=0.4", "facecolor": "white", "edgecolor": colour}
        axes.text(x, y, name, ha="center", va="center", bbox=circle, size=10)
    for (_, *start), (_, *end) in pairwise(nodes):
        arrow = {
            "arrowstyle": "->",
            "color": colour,
            "shrinkA": 13,
            "shrinkB": 13,
            "linewidth": 1.4,
        }
        axes.annotate("", (end[0], end[1]), (start[0], start[1]), arrowprops=arrow)


def figure1(results: Results) -> Drawn:
    figure, ((left, right),) = panels(1, 2, (9, 2.8), width_ratios=[1, 2])
    b, a, c = ("B", 0.3, 0.3), ("A", 1, 1.7), ("C", 1.7, 0.3)
    for chain in [b, c], [a, b], [a, c]:
        _chain(left, chain, BLUE)
    paths = {
        "BA·": "1: visits A but never C, so no influence shows",
        "BAC": "2: B, then A, then C: the influence shows",
        "B·C": "3: avoids A, so no influence shows",
    }
    for y, (names, text) in zip((2, 1, 0), paths.items(), strict=True):
        _chain(
            right,
            [(name, x, y) for x, name in enumerate(names)],
            BLUE if "·" not in names else GREY,
        )
        right.text(2.35, y, text, va="center")
    left.set(xlim=(-0.2, 2.2), ylim=(-0.4, 2.4), title="One step: A shows in every measurement")
    right.set(
        xlim=(-0.6, 5.6), ylim=(-0.4, 2.4), title="Sequential: A shows only in some trajectories"
    )
    left.set_axis_off()
    right.set_axis_off()
    return figure, None


def figure2(results: Results) -> Drawn:
    grids = results.table("analyze_cer/table1")
    figure, axes = panels(1, len(grids), (2.6 * len(grids), 3.3))
    for panel, grid in zip(axes[0], grids.itertuples(), strict=True):
        last, two = grid.size - 1, pd.notna(grid.both)
        cells = [
            ("S", 0, 0, GREY),
            ("G", last, last, GREEN),
            ("W1", 0, last, ORANGE),
            ("W2", last, 0, ORANGE),
        ]
        for name, x, y, colour in cells[: 3 + two]:
            panel.fill_between([x, x + 1], y, y + 1, color=colour, alpha=0.45, linewidth=0)
            panel.text(x + 0.5, y + 0.5, name, ha="center", va="center", size=64 / grid.size)
        prizes = f"W1: {grid.only_w1:g}" + (
            f", W2: {grid.only_w2:g}, both: {grid.both:g}" if two else ""
        )
        lines = np.arange(grid.size + 1)
        panel.set(
            xticks=lines,
            yticks=lines,
            xticklabels=[],
            yticklabels=[],
            xlim=(0, grid.size),
            ylim=(0, grid.size),
            aspect=1,
        )
        panel.set(title=f"{title_of(grid.experiment)}: {grid.size}×{grid.size}", xlabel=prizes)
    return figure, None


EXHIBITS = [
    Exhibit(
        "cer/figure1",
        "Figure 1: influence in a sequence",
        "The paper's motivation: in a sequence, A's influence on the way from B to C appears "
        "only in some trajectories.",
        figure1,
    ),
    Exhibit(
        "cer/table1",
        "Table I: the experiments",
        "The numbers of episodes are ours, and the best return is computed from each grid.",
        lambda results: (None, results.table("analyze_cer/table1")),
    ),
    Exhibit(
        "cer/figure2",
        "Figure 2: the grids",
        "From start S to goal G. Under each is the terminal reward for the waypoints "
        "visited on the way.",
        figure2,
    ),
]
