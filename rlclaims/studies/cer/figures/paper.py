"""The replay paper's Figures 3 and 4."""

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import COLOURS, GREY
from rlclaims.figures.style import DASHES, Drawn, Exhibit, legend_above, nothing, panels
from rlclaims.studies.cer.colours import colours
from rlclaims.studies.cer.figures.looks import band, literal
from rlclaims.studies.cer.measures import PROBES, WINDOW
from rlclaims.studies.cer.names import NAMES, name_of, title_of
from rlclaims.studies.cer.params import PAPER_SEEDS

PAPER_BAND = 0.1  # of a standard deviation


def figure3(results: Results) -> Drawn:
    curves, seeds = literal(results, "curves"), literal(results, "summary")["seeds"].max()
    best = results.table("analyze_cer/table1").set_index("experiment")["best_return"]
    figure, axes = panels(2, len(best), (max(3 * len(best), 6), 5.6), sharey=True)
    palette = colours(curves["algorithm"])
    for (top, bottom), name in zip(axes.T, best.index, strict=True):
        own = curves[curves["experiment"] == name]
        for algorithm, curve in own.groupby("algorithm", sort=False):
            mean, spread = curve["ten_seeds"], PAPER_BAND * curve["ten_seeds_sd"]
            look = name_of(algorithm), palette[algorithm], DASHES.get(algorithm, "-")
            band(top, curve.assign(value=mean, low=mean - spread, high=mean + spread), *look)
            band(bottom, curve, *look)
        top.set(title=f"{title_of(name)}: {min(seeds, PAPER_SEEDS)} seeds, ±{PAPER_BAND} SD")
        bottom.set(title=f"{seeds:,} seeds, 95% interval")
        for panel in top, bottom:
            panel.axhline(best[name], color=GREY, linewidth=0.7, label="best return")
    axes[0, 0].set(ylabel="Return, as the paper draws it")
    axes[1, 0].set(ylabel="Return, with all seeds")
    legend_above(figure, axes[0, 0])
    return figure, curves.assign(best_return=curves["experiment"].map(best))


def figure4(results: Results) -> Drawn:
    values = results.table("analyze_cer/action_values").query("experiment == 'exp3'")
    if values.empty:
        return nothing("Experiment 3 was not run with CER or DQN")
    figure, axes = panels(1, 2, (9, 3.6), sharey=True)
    sides = {
        "Below W1, before visiting it": PROBES[:2],
        "Right of W1, after visiting it": PROBES[2:],
    }
    for panel, (title, probes) in zip(axes[0], sides.items(), strict=True):
        own = values[values["probe"].isin(probes)]
        for (algorithm, probe), curve in own.groupby(["algorithm", "probe"], sort=False):
            label = f"{NAMES[algorithm]}: {probe.partition('_')[2]}"
            band(panel, curve, label, COLOURS[algorithm], "-" if probe == probes[0] else "--")
        panel.set(title=title, ylabel="Action value")
        panel.legend()
    return figure, values


EXHIBITS = [
    Exhibit(
        "cer/figure3",
        "Figure 3: learning curves",
        f"Return in training, over a window of ±{WINDOW} episodes. The top row is drawn as in the "
        "paper; the bottom row, ours, has every seed and real intervals. Compare the gaps "
        "between the curves in the two rows.",
        figure3,
    ),
    Exhibit(
        "cer/figure4",
        "Figure 4: action values at the waypoint",
        "During Experiment 3, with 95% intervals over seeds. Look at the gap between each "
        "algorithm's solid and dashed lines.",
        figure4,
    ),
]
