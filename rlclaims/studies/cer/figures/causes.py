"""Why the runs end as they do."""

import pandas as pd
import seaborn as sns

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import BLUE, COLOURS
from rlclaims.figures.style import MARKERS, Drawn, Exhibit, legend_above, nothing, panels
from rlclaims.studies.cer.figures.looks import band, reading_labels
from rlclaims.studies.cer.names import NAMES, title_of


def buffer(results: Results) -> Drawn:
    shares, maps = (results.table(f"analyze_cer/buffer_{name}") for name in ("share", "map"))
    if shares.empty:
        return nothing("CER was not run")
    experiments = shares.groupby("experiment", sort=False)
    figure, axes = panels(2, len(experiments), (3 * len(experiments), 5.2))
    for (top, bottom), (name, curve) in zip(axes.T, experiments, strict=True):
        band(top, curve, "", BLUE)
        top.set(
            title=title_of(name),
            ylabel="Share that visits a waypoint",
            ylim=(0, 1.1 * shares["high"].max() + 0.01),
        )
        cells = maps[maps["experiment"] == name].pivot(index="y", columns="x", values="share")[::-1]
        sns.heatmap(
            100 * cells,
            cmap="cividis",
            square=True,
            vmin=0,
            cbar_kws={"label": "Samples at the end (%)", "shrink": 0.7},
            ax=bottom,
        )
    rows = shares.assign(row="above"), maps.rename(columns={"share": "value"}).assign(row="below")
    return figure, pd.concat(rows)[
        ["experiment", "row", "episode", "x", "y", "value", "low", "high"]
    ]


def diagnosis(results: Results) -> Drawn:
    table = results.table("analyze_cer/summary").query("algorithm in ['dqn', 'cer']")
    if table.empty:
        return nothing("neither CER nor DQN was run")
    labels = {
        "found_prize": "Seeds that ever won\nthe top prize",
        "optimal": "Seeds that end at\nthe best return",
        "dead_units": "Dead units in the\nlast hidden layer",
        "admitted_waypoints": "Admitted steps that\nvisit a waypoint",
    }
    names = reading_labels(table).str.replace("_", " ")
    order, experiments = list(names.unique()), table.groupby("experiment", sort=False)
    height = 0.8 + len(experiments) * (0.4 + 0.16 * len(order))
    figure, axes = panels(len(experiments), len(labels), (12, height), sharex=True, sharey=True)
    for row, (name, rows) in zip(axes, experiments, strict=True):
        for panel, column in zip(row, labels, strict=True):
            for (algorithm, own), marker in zip(rows.groupby("algorithm"), MARKERS, strict=False):
                look = {"color": COLOURS[algorithm], "label": NAMES[algorithm], "alpha": 0.8}
                y = names[own.index].map(order.index)
                panel.plot(own[column], y, marker, markersize=4, **look)
        row[0].set(ylabel=title_of(name))
    for panel, label in zip(axes[0], labels.values(), strict=True):
        panel.set(title=label, xlim=(-0.03, 1.03), ylim=(len(order) - 0.5, -0.5))
    axes[0, 0].set_yticks(range(len(order)), order)
    legend_above(figure, axes[0, 0])
    return figure, table[["reading", "experiment", "algorithm", "seeds", *labels]]


EXHIBITS = [
    Exhibit(
        "cer/buffer",
        "What CER's second buffer holds",
        "The paper means it to hold the waypoint visits and their contrasts. Above: the share "
        "that are visits. Below: the cells where its samples lie.",
        buffer,
    ),
    Exhibit(
        "cer/diagnosis",
        "Why runs fail",
        "Shares that separate the causes: never finding the prize, finding but not learning it, "
        "dead units (those that are positive in no state), and a buffer that admits other steps.",
        diagnosis,
    ),
]
