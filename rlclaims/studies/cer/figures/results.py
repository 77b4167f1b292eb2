"""The replay study's results: Figures 3 and 4, and our additions."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import BLUE, COLOURS, GREY, RED
from rlclaims.figures.style import (
    DASHES,
    MARKERS,
    Drawn,
    Exhibit,
    intervals,
    legend_above,
    nothing,
    one_panel,
    panels,
)
from rlclaims.studies.cer.analysis import PAPER_SEEDS, WINDOW
from rlclaims.studies.cer.claims import MARGIN
from rlclaims.studies.cer.names import NAMES

BY_NAME = {NAMES[algorithm]: colour for algorithm, colour in COLOURS.items()}


def _literal(results: Results, name: str) -> pd.DataFrame:
    return results.table(f"analyze_cer/{name}").query("reading == 'literal'")


def _band(axes: Axes, curve: pd.DataFrame, label: str, colour: str, dashes: str) -> None:
    axes.plot(curve["episode"], curve["value"], dashes, color=colour, label=label)
    axes.fill_between(
        curve["episode"], curve["low"], curve["high"], color=colour, alpha=0.18, linewidth=0
    )
    axes.set(xlabel="Episode")


def _with_status(table: pd.DataFrame) -> pd.Series:
    return table["reading"] + table["exploratory"].map({True: " (exploratory)", False: ""})


def figure3(results: Results) -> Drawn:
    curves, seeds = _literal(results, "curves"), _literal(results, "seeds")["seed"].nunique()
    best = results.table("analyze_cer/table1").set_index("experiment")["best_return"]
    figure, axes = panels(2, len(best), (3 * len(best), 5.6), sharey=True)
    for (top, bottom), name in zip(axes.T, best.index, strict=True):
        for algorithm, curve in curves[curves["experiment"] == name].groupby(
            "algorithm", sort=False
        ):
            mean, spread = curve["ten_seeds"], 0.1 * curve["ten_seeds_sd"]
            look = NAMES[algorithm], COLOURS[algorithm], DASHES[algorithm]
            _band(top, curve.assign(value=mean, low=mean - spread, high=mean + spread), *look)
            _band(bottom, curve, *look)
        top.set(title=f"{name}: {min(seeds, PAPER_SEEDS)} seeds, ±0.1 SD")
        bottom.set(title=f"{name}: {seeds} seeds, 95% interval")
        for panel in top, bottom:
            panel.axhline(best[name], color=GREY, linewidth=0.7, label="best return")
    axes[0, 0].set(ylabel="Return, as the paper draws it")
    axes[1, 0].set(ylabel="Return, with all seeds")
    legend_above(figure, axes[0, 0])
    return figure, curves


def figure4(results: Results) -> Drawn:
    values = results.table("analyze_cer/action_values").query("experiment == 'exp3'")
    if values.empty:
        return nothing("Experiment 3 was not run with CER or DQN")
    figure, axes = panels(1, 2, (9, 3.6), sharey=True)
    sides = {
        "Below W1, before visiting it": ("before_up", "before_right"),
        "Right of W1, after visiting it": ("after_right", "after_down"),
    }
    for panel, (title, probes) in zip(axes[0], sides.items(), strict=True):
        for (algorithm, probe), curve in values[values["probe"].isin(probes)].groupby(
            ["algorithm", "probe"], sort=False
        ):
            label = f"{NAMES[algorithm]}: {probe.partition('_')[2]}"
            _band(panel, curve, label, COLOURS[algorithm], "-" if probe == probes[0] else "--")
        panel.set(title=title, ylabel="Action value")
        panel.legend()
    return figure, values


def final_returns(results: Results) -> Drawn:
    seeds = _literal(results, "seeds")
    seeds = seeds.assign(name=seeds["algorithm"].map(NAMES))
    names, experiments = list(dict.fromkeys(seeds["name"])), seeds.groupby("experiment", sort=False)
    # Seaborn's own jitter is unseeded.
    seeds["y"] = seeds["name"].map(names.index) + 0.6 * (seeds["seed"] * 0.618 % 1 - 0.5)
    figure, axes = panels(
        1, len(experiments), (2.8 * len(experiments) + 1, 3), sharey=True, sharex=True
    )
    for panel, (name, runs) in zip(axes[0], seeds.groupby("experiment", sort=False), strict=True):
        sns.scatterplot(
            runs,
            x="final_return",
            y="y",
            hue="name",
            palette=BY_NAME,
            s=10,
            alpha=0.6,
            linewidth=0,
            legend=False,
            ax=panel,
        )
        panel.set(
            title=name, xlabel="Final return of each seed", ylabel="", ylim=(len(names) - 0.5, -0.5)
        )
        panel.set_yticks(range(len(names)), names)
    return figure, None


def summary(results: Results) -> Drawn:
    table, versus = _literal(results, "summary"), _literal(results, "comparisons")
    figure, axes = panels(1, 4, (12, 1.2 + 0.6 * table["experiment"].nunique()), sharey=True)
    named = table.assign(name=table["algorithm"].map(NAMES))
    labels = {
        "final_return": "Mean final return",
        "iqm": "Interquartile mean",
        "optimal": "Share of seeds at the optimum",
    }
    for panel, (value, label) in zip(axes[0], labels.items(), strict=False):
        intervals(panel, named, "experiment", value, "name", colours=BY_NAME)
        panel.set(xlabel=label)
    if len(versus):
        intervals(
            axes[0, 3],
            versus.assign(name=versus["baseline"].map(NAMES)).sort_values(
                "baseline", key=lambda b: b.map(list(NAMES).index), kind="stable"
            ),
            "experiment",
            "improvement",
            "name",
            colours=BY_NAME,
        )
    axes[0, 3].axvline(0.5, color=GREY, linestyle="--")
    axes[0, 3].set(xlabel="Probability that CER improves on it")
    legend_above(figure, axes[0, 0])
    return figure, results.table("analyze_cer/summary")


def orderings(results: Results) -> Drawn:
    table = results.table("analyze_cer/orderings")
    if table.empty:
        return nothing("none of the paper's comparisons was run")
    labels = (
        table["experiment"]
        + ": "
        + table["ordering"].map(lambda o: " ".join(NAMES.get(w, w) for w in o.split()))
    )
    figure, axes = one_panel(6.5, 1 + 0.24 * len(table))
    sns.barplot(x=table["share_of_draws"], y=labels, color=BLUE, ax=axes)
    axes.bar_label(axes.containers[0], fmt="{:.0%}", padding=2)  # type: ignore[arg-type]
    axes.set(xlabel="Share of ten-seed draws that show it", ylabel="", xlim=(0, 1.08))
    return figure, table


def forest(results: Results) -> Drawn:
    everything = results.table("analyze_cer/comparisons")
    table = everything.query("baseline == 'dqn'")
    if table.empty:
        return nothing("CER and DQN were not both run")
    table = table.assign(label=_with_status(table) + ", " + table["seeds"].astype(str) + " seeds")
    experiments = table.groupby("experiment", sort=False)
    figure, axes = panels(
        1,
        len(experiments),
        (2.3 * len(experiments) + 2.5, 1.4 + 0.34 * table["label"].nunique()),
        sharex=True,
        sharey=True,
    )
    for panel, (name, rows) in zip(axes[0], experiments, strict=True):
        both = [
            rows[["label"]].assign(
                measure=label, value=rows[v], low=rows[f"{v}_low"], high=rows[f"{v}_high"]
            )
            for v, label in (("difference", "final return"), ("area", "area under the curve"))
        ]
        intervals(
            panel, pd.concat(both), "label", hue="measure", colours={"area under the curve": GREY}
        )
        panel.axvline(0, color=RED, linewidth=0.8)
        panel.axvspan(-MARGIN, MARGIN, color=GREY, alpha=0.12, linewidth=0, label="negligible")
        panel.set(title=name, xlabel="CER − DQN")
    legend_above(figure, axes[0, 0])
    return figure, everything


def buffer(results: Results) -> Drawn:
    shares, maps = _literal(results, "buffer_share"), results.table("analyze_cer/buffer_map")
    if shares.empty:
        return nothing("CER was not run")
    experiments = shares.groupby("experiment", sort=False)
    figure, axes = panels(2, len(experiments), (3 * len(experiments), 5.2))
    for (top, bottom), (name, curve) in zip(axes.T, experiments, strict=True):
        _band(top, curve, "", BLUE, "-")
        top.set(
            title=name,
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
    return figure, shares


def diagnosis(results: Results) -> Drawn:
    seeds = results.table("analyze_cer/seeds").query("algorithm in ['dqn', 'cer']")
    if seeds.empty:
        return nothing("neither CER nor DQN was run")
    labels = {
        "found_prize": "Seeds that ever won the top prize",
        "optimal": "Seeds that end at the optimum",
        "dead_units": "Dead units in the last hidden layer",
        "admitted_waypoints": "Admitted steps that visit a waypoint",
    }
    keys = [_with_status(seeds).rename("reading"), "experiment", "algorithm"]
    table = seeds.groupby(keys, sort=False)[list(labels)].mean().reset_index()
    experiments = table.groupby("experiment", sort=False)
    figure, axes = panels(
        len(experiments),
        4,
        (12, 0.8 + len(experiments) * (0.5 + 0.17 * table["reading"].nunique())),
        sharex=True,
        sharey=True,
    )
    for row, (name, rows) in zip(axes, experiments, strict=True):
        for panel, (column, label) in zip(row, labels.items(), strict=True):
            for (algorithm, own), marker in zip(
                rows.groupby("algorithm", sort=False), MARKERS, strict=False
            ):
                panel.plot(
                    own[column],
                    own["reading"].str.replace("_", " "),
                    marker,
                    color=COLOURS[algorithm],
                    alpha=0.8,
                    markersize=4,
                    label=NAMES[algorithm],
                )
            panel.set(xlim=(-0.03, 1.03), xlabel=label if row[0] is axes[-1, 0] else "")
        row[0].set(ylabel=name)
    axes[0, 0].invert_yaxis()
    legend_above(figure, axes[0, 0])
    return figure, table


EXHIBITS = [
    Exhibit(
        "cer/figure3",
        "Figure 3",
        f"Learning curves over a window of ±{WINDOW} episodes. The top row is drawn as in the "
        "paper; the bottom row, ours, has every seed and real intervals. Compare the widths "
        "of the bands.",
        figure3,
    ),
    Exhibit(
        "cer/figure4",
        "Figure 4",
        "Action values during Experiment 3, with 95% intervals over seeds. Look at the gap "
        "between each algorithm's solid and dashed lines.",
        figure4,
    ),
    Exhibit(
        "cer/final_returns",
        "Each seed's final return",
        "A dot is a seed's mean return over its last 100 episodes. Where the dots fall in "
        "separate clumps, a mean of ten is mostly luck.",
        final_returns,
    ),
    Exhibit(
        "cer/seeds",
        "Every run",
        "A row for each reading, experiment, algorithm and seed.",
        lambda results: (None, results.table("analyze_cer/seeds")),
    ),
    Exhibit(
        "cer/summary",
        "Four summaries",
        "Each with its 95% interval. A probability of improvement of one half is no difference.",
        summary,
    ),
    Exhibit(
        "cer/orderings",
        "What ten seeds would show",
        "How often ten of our seeds, drawn at random, put the mean final returns in the order "
        "that the paper reports.",
        orderings,
    ),
    Exhibit(
        "cer/forest",
        "CER against DQN under every reading",
        "Paired differences with 95% intervals, not corrected for their number. CER wins where "
        "an interval lies right of the line. Exploratory readings were chosen after seeing "
        "results, and run on fresh seeds.",
        forest,
    ),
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
        "dead units, and a buffer that admits other steps.",
        diagnosis,
    ),
]
