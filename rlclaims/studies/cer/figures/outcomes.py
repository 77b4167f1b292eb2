"""How the algorithms end, and how many seeds it takes to tell them apart."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import BLUE, GREY, PALETTE, RED
from rlclaims.figures.style import (
    MARKERS,
    Drawn,
    Exhibit,
    intervals,
    legend_above,
    nothing,
    one_panel,
    panels,
)
from rlclaims.studies.cer import luck, wording
from rlclaims.studies.cer.colours import colours
from rlclaims.studies.cer.figures.looks import literal, reading_labels
from rlclaims.studies.cer.names import LITERAL, NOISE, label_of, name_of, title_of
from rlclaims.studies.cer.params import ALGORITHMS, PAPER_SEEDS
from rlclaims.studies.cer.thresholds import FINAL_EPISODES, MARGIN, POWER, TEN_OF_TEN

BINS = 40


def final_returns(results: Results) -> Drawn:
    seeds = literal(results, "seeds")
    edges, palette = (
        np.histogram_bin_edges(seeds["final_return"], BINS),
        colours(seeds["algorithm"]),
    )
    shape = len(palette), seeds["experiment"].nunique()
    size = 2.8 * shape[1] + 1.5, 0.9 * shape[0] + 1
    figure, axes = panels(*shape, size, sharex=True, sharey=True)
    tables = []
    for column, (name, own) in zip(axes.T, seeds.groupby("experiment", sort=False), strict=True):
        for panel, (algorithm, colour) in zip(column, palette.items(), strict=True):
            finals = own["final_return"][own["algorithm"] == algorithm]
            shares = np.histogram(finals, edges)[0] / len(finals)
            panel.stairs(shares, edges, fill=True, color=colour)
            bins = {"from": edges[:-1], "to": edges[1:], "share_of_seeds": shares}
            tables.append(pd.DataFrame({"experiment": name, "algorithm": algorithm} | bins))
        column[0].set(title=title_of(name))
        column[-1].set(xlabel="Final return")
    for panel, algorithm in zip(axes[:, 0], palette, strict=True):
        panel.set_ylabel(name_of(algorithm), rotation=0, ha="right", va="center")
        panel.yaxis.set_major_formatter("{x:.0%}")
    return figure, pd.concat(tables)


def summary(results: Results) -> Drawn:
    versus = literal(results, "comparisons").query("algorithm == 'cer'")
    improvement = versus.set_index(["experiment", "baseline"]).filter(like="improvement")
    labels = {
        "final_return": "Mean final return",
        "iqm": "Interquartile mean",
        "optimal": "Share of seeds at the best return",
        "improvement": "Chance that a CER run beats one of these",
    }
    table = literal(results, "summary").join(improvement, ["experiment", "algorithm"])
    shown = [f"{name}{end}" for name in labels for end in ("", "_low", "_high")]
    table = table[["experiment", "algorithm", "seeds", *shown]].astype(dict.fromkeys(shown, float))
    named = table.assign(
        name=table["algorithm"].map(name_of), title=table["experiment"].map(title_of)
    )
    palette = {name_of(name): colour for name, colour in colours(table["algorithm"]).items()}
    figure, axes = panels(1, 4, (12, 1.2 + 0.15 * len(table)), sharey=True)
    for panel, (value, label) in zip(axes[0], labels.items(), strict=True):
        intervals(panel, named, "title", value, "name", colours=palette)
        panel.set(xlabel=label)
    axes[0, 3].axvline(0.5, color=GREY, linestyle="--")
    legend_above(figure, axes[0, 0])
    return figure, table


def optimal(results: Results) -> Drawn:
    table = results.table("analyze_cer/summary").query("experiment == 'exp3'")
    control = (table["reading"] == NOISE) & (table["algorithm"] == "cer")
    table = table[(table["reading"] == LITERAL) | control]
    if table.empty:
        return nothing("Experiment 3 was not run")
    table = table[["reading", "algorithm", "seeds", "optimal", "optimal_low", "optimal_high"]]
    names = table["algorithm"].map(name_of).mask(control, "CER with a noise distance")
    figure, axes = one_panel(7, 1.3 + 0.3 * len(table))
    intervals(axes, table.assign(name=names), "name", "optimal")
    axes.axvline(TEN_OF_TEN.low, color=GREY, linestyle="--", label="ten of ten is likely above")
    refuted = TEN_OF_TEN.refuted_below or 0
    axes.axvline(refuted, color=RED, linestyle=":", label="and has under a 5% chance below")
    axes.set(xlim=(0, 1), xlabel="Share of seeds whose greedy episode gets the best return")
    legend_above(figure, axes)
    return figure, table


def _orderings(table: pd.DataFrame) -> list[str]:
    words = table[["first", "relation", "second"]].fillna("").to_numpy()
    return [" ".join(map(name_of, row)).strip() for row in words]


def _needed(axes: Axes, table: pd.DataFrame) -> None:
    fewest, most = luck.STUDY_SIZES[0], luck.STUDY_SIZES[-1]
    labels = [
        f"{title_of(row.experiment)}: {name_of(row.first)} − {name_of(row.second)} "
        f"= {wording.number(row.difference)}"
        for row in table.itertuples()
    ]
    clipped = table.filter(like="needed").clip(fewest, most)
    intervals(axes, clipped.assign(label=labels), "label", "needed")
    for y, needed in enumerate(table["needed"]):
        text = f"{needed:,.0f}" if needed <= most else f"over {most:,}"
        axes.text(1.01, y, text, transform=axes.get_yaxis_transform(), va="center", color=BLUE)
    axes.set(xlabel=f"Seeds at which a 95% interval shows the difference {POWER:.0%} of the time")


def _seeds_axis(axes: Axes) -> None:
    fewest, most = luck.STUDY_SIZES[0], luck.STUDY_SIZES[-1]
    axes.set(xscale="log", xlim=(fewest / 1.1, most * 1.1))
    axes.set_xticks(ticks := [fewest, 30, 100, 500, most], [f"{n:,}" for n in ticks])


def seeds_needed(results: Results) -> Drawn:
    chances, needed = (results.table(f"analyze_cer/{n}") for n in ("orderings", "seeds_needed"))
    if chances.empty:
        return nothing("none of the paper's comparisons was run")
    experiments = chances.assign(label=_orderings(chances)).groupby("experiment", sort=False)
    heights = 3.6, 0.8 + 0.22 * len(needed)
    figure = Figure((max(3 * len(experiments), 8), sum(heights)), layout="constrained")
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=heights)[:, 0]
    row = above.subplots(1, len(experiments), sharey=True, squeeze=False)[0]
    for panel, (name, own) in zip(row, experiments, strict=True):
        for i, (label, curve) in enumerate(own.groupby("label", sort=False)):
            look = (
                {"color": "black"}
                if label == luck.ALL
                else {"color": PALETTE[i], "marker": MARKERS[i]}
            )
            panel.plot(curve["seeds"], curve["chance"], markersize=3, label=label, **look)
        panel.set(title=title_of(name), xlabel="Seeds in a study", ylim=(-0.03, 1.03))
        panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), frameon=False)
        _seeds_axis(panel)
    row[0].set(ylabel="Chance of the paper's ordering")
    row[0].yaxis.set_major_formatter("{x:.0%}")
    _needed(bottom := below.subplots(), needed)
    _seeds_axis(bottom)
    wide = chances.pivot(index=luck.PAIR, columns="seeds", values="chance").add_prefix("chance_at_")
    return figure, chances[luck.PAIR].drop_duplicates().join(wide, luck.PAIR).merge(needed, "left")


def _differences(table: pd.DataFrame, xlabel: str) -> Drawn:
    """A panel for each experiment, and a row for each of the table's labels."""
    experiments, order = table.groupby("experiment", sort=False), list(table["label"].unique())
    size = 2.3 * len(experiments) + 3, 1.4 + 0.34 * len(order)
    figure, axes = panels(1, len(experiments), size, sharex=True, sharey=True)
    measures = {"difference": "final return", "area": "mean return over all of training"}
    for panel, (name, rows) in zip(axes[0], experiments, strict=True):
        both = pd.concat(
            rows[["label"]].assign(
                measure=words, value=rows[v], low=rows[f"{v}_low"], high=rows[f"{v}_high"]
            )
            for v, words in measures.items()
        )
        intervals(
            panel, both, "label", hue="measure", order=order, colours={measures["area"]: GREY}
        )
        panel.axvline(0, color=RED, linewidth=0.8)
        panel.axvspan(-MARGIN, MARGIN, color=GREY, alpha=0.12, linewidth=0, label="negligible")
        panel.set(title=title_of(name), xlabel=xlabel)
    legend_above(figure, axes[0, 0])
    shown = [f"{name}{end}" for name in measures for end in ("", "_low", "_high")]
    return figure, table[["reading", "experiment", "algorithm", "baseline", "seeds", *shown]]


def thesis(results: Results) -> Drawn:
    table = literal(results, "comparisons").query("algorithm == 'cer' & baseline in ['dqn', 'per']")
    if table.empty:
        return nothing("CER was not run beside DQN or PER")
    table = table[["experiment", "baseline", "seeds", *table.filter(like="difference")]]
    names = {name: f"against {name_of(name)}" for name in table["baseline"]}
    palette = {names[name]: colour for name, colour in colours(names).items()}
    named = table.assign(title=table["experiment"].map(title_of), name=table["baseline"].map(names))
    figure, axes = one_panel(4.4, 1.2 + 0.15 * len(table))
    intervals(axes, named, "title", "difference", "name", colours=palette)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(xlabel="CER's lead in final return")
    legend_above(figure, axes)
    return figure, table


def differences(results: Results) -> Drawn:
    table = results.table("analyze_cer/comparisons")
    table = table[(table["reading"] == LITERAL) | ~table["algorithm"].isin(ALGORITHMS)]
    if table.empty:
        return nothing("neither CER nor a rule of yours was run beside another algorithm")
    pairs = table["algorithm"].map(name_of) + " − " + table["baseline"].map(name_of)
    labels = pairs.where(table["reading"] == LITERAL, pairs + ", " + table["reading"].map(label_of))
    return _differences(table.assign(label=labels), "Paired difference")


def forest(results: Results) -> Drawn:
    table = results.table("analyze_cer/comparisons").query("algorithm == 'cer' & baseline == 'dqn'")
    if table.empty:
        return nothing("CER and DQN were not both run")
    return _differences(table.assign(label=reading_labels(table)), "CER − DQN")


EXHIBITS = [
    Exhibit(
        "cer/thesis",
        "CER's lead",
        "With 95% intervals. CER is ahead to the right of zero; the top prize is 10.",
        thesis,
    ),
    Exhibit(
        "cer/differences",
        "Who is ahead",
        "Differences between algorithms that share each seed, with 95% intervals. The first "
        "named is ahead where an interval lies right of the line.",
        differences,
    ),
    Exhibit(
        "cer/seeds_needed",
        "How many seeds it takes",
        "Above: the chance that a study's mean final returns fall as the paper reports, when its "
        f"seeds are drawn from ours. The paper has {PAPER_SEEDS}, and ≈ is within {MARGIN}. Below: "
        "the seeds needed to detect each difference that we measured; a line spans what the two "
        "ends of that difference's 95% interval would need. Both take our seeds for the truth, "
        "so the largest studies look surer than they are.",
        seeds_needed,
    ),
    Exhibit(
        "cer/final_returns",
        "How the seeds end",
        f"The share of seeds by their mean return over the last {FINAL_EPISODES} episodes. Where "
        "seeds fall in separate clumps, a mean of a few is mostly luck.",
        final_returns,
    ),
    Exhibit(
        "cer/optimal",
        "Who reaches the best return in Experiment 3",
        "With exact 95% intervals. The paper reports that all ten of CER's seeds do. The noise "
        "control shows how much of CER's share is owed to its measure of a move's size.",
        optimal,
    ),
    Exhibit(
        "cer/summary",
        "Four summaries",
        "Each with its 95% interval. The interquartile mean leaves out the best and worst "
        "quarters of the seeds. In the last panel, one half is no difference.",
        summary,
    ),
    Exhibit(
        "cer/forest",
        "CER against DQN under every reading",
        "Paired differences with 95% intervals, which unlike the scorecard's notes are not "
        "corrected for their number. Exploratory readings were chosen after seeing results, and "
        "run on other seeds.",
        forest,
    ),
    Exhibit(
        "cer/seeds",
        "Every run",
        "A row for each reading, experiment, algorithm and seed.",
        lambda results: (None, results.table("analyze_cer/seeds")),
    ),
]
