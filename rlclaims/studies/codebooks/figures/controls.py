"""Our additions to the codebook study."""

import pandas as pd
import seaborn as sns

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import BLUE, GREY, ORANGE, RED
from rlclaims.figures.style import (
    Drawn,
    Exhibit,
    intervals,
    legend_above,
    nothing,
    one_panel,
    panels,
)
from rlclaims.studies.codebooks.claims import bars
from rlclaims.studies.codebooks.thresholds import FALSE_DISCOVERY_RATE, MARGIN, UNIQUE

SWEPT = {
    "zero_share": ("K1", "Share of zero maps"),
    "map_correlation_gap": ("K2", "Map correlation,\nwithin − between"),
    "map_correlation_trend": ("K2", "Its trend with frequency"),
    "median_excess": ("K3", "Median excess"),
    "consistent_codes": ("K3", "Consistent codes"),
    "clustered_codes": ("K4", "Clustered codes"),
}


def null(results: Results) -> Drawn:
    codes = results.table("analyze/codes").dropna(subset="excess")
    if codes.empty:
        return nothing("no heatmap gave a crop")
    figure, axes = panels(1, 2, (9, 3.6), sharey=True)
    nulls = [
        ("", "Null from the same episodes"),
        ("box_", "Null that also matches box size and place"),
    ]
    for panel, (prefix, title) in zip(axes[0], nulls, strict=True):
        kind = (
            codes[f"{prefix}consistent"]
            .map({True: "consistent", False: "not consistent"})
            .rename("")
        )
        order = ["not consistent", "consistent"]
        sns.scatterplot(
            codes,
            x="crops",
            y=f"{prefix}excess",
            hue=kind,
            style=kind,
            hue_order=order,
            style_order=order,
            palette=[GREY, ORANGE],
            s=14,
            linewidth=0,
            ax=panel,
        )
        panel.axhline(MARGIN, color=RED, linestyle="--")
        panel.set(xlabel="Crops of the code", ylabel="Consistency above the null", title=title)
    return figure, codes[
        [
            "code",
            "crops",
            "episodes",
            "excess",
            "excess_low",
            "excess_high",
            "q",
            "consistent",
            "box_excess",
            "box_consistent",
        ]
    ]


def meaning(results: Results) -> Drawn:
    found = results.estimates("ground") | results.estimates("controls")
    readers = {
        "The model": (results.table("analyze/codes").merge(results.table("ground/meanings")), ""),
        "Positive control": (results.table("controls/codes"), "positive_"),
    }
    figure, axes = panels(2, 2, (8, 6))
    for row, (reader, (codes, prefix)) in zip(axes, readers.items(), strict=True):
        for panel, score, label in zip(
            row,
            ("consistency", "excess"),
            ("The paper's consistency", "Consistency above the null"),
            strict=True,
        ):
            panel.scatter(codes[score], codes["gain"], s=9, color=BLUE, alpha=0.6, linewidth=0)
            panel.locator_params(axis="x", nbins=5)
            rho = found[f"{prefix}meaning_tracks_{score}"]
            title = (
                "too few codes"
                if pd.isna(rho.value)
                else f"Spearman {rho.value:.2f} [{rho.low:.2f}, {rho.high:.2f}]"
            )
            panel.set(
                xlabel=label,
                ylabel="Meaning: precision above position's",
                title=f"{reader}: {title}",
            )
    table = pd.concat(codes.assign(reader=reader) for reader, (codes, _) in readers.items())
    return figure, table[["reader", "code", "consistency", "excess", "concept", "gain"]]


def grounding(results: Results) -> Drawn:
    table = pd.concat([results.table("ground/f1"), results.table("controls/f1")])
    figure, axes = one_panel(6.5, 6.5)
    intervals(axes, table, "tile", hue="reader")
    axes.set(xlabel="F1 of the tile map read from tokens, on held-out episodes", xlim=(-0.02, 1.02))
    legend_above(figure, axes)
    return figure, table


def precision(results: Results) -> Drawn:
    parts = [t for t in map(results.table, ("ground/best_codes", "controls/best_codes")) if len(t)]
    if not parts:
        return nothing("no code occurs often enough")
    table = pd.concat(parts)
    figure, axes = panels(1, 3, (10, 1.5 + 0.24 * table["concept"].nunique()), sharey=True)
    measures = [
        ("precision", "Best code's precision", bars("grass_precision")[0]),
        ("gain", "Above its position's", bars("grass_gain")[0]),
        ("top_recall", "Highest recall of any code", UNIQUE),
    ]
    for panel, (value, label, bar) in zip(axes[0], measures, strict=True):
        intervals(
            panel, table, "concept", value, hue="reader", colours={"positive control": "#CC79A7"}
        )
        panel.axvline(bar, color=RED, linestyle="--")
        panel.set(xlabel=label)
    legend_above(figure, axes[0, 0])
    return figure, table


def sanity(results: Results) -> Drawn:
    table = results.table("ground/sanity")
    figure, axes = panels(2, 1, (6.5, 3.4), height_ratios=[len(table) - 1, 1])
    intervals(axes[0, 0], table[:-1], "name")
    axes[0, 0].set(xlabel="Correlation with the true map", xlim=(-1.02, 1.02))
    intervals(axes[1, 0], table[-1:], "name")
    axes[1, 0].axvline(
        1 / results.arrays("analyze/examples")["places"][0].size, color=RED, linestyle="--"
    )
    axes[1, 0].set(xlabel="Share of maps (dashed: chance)", xlim=(0, 1.02))
    return figure, table


def interventions(results: Results) -> Drawn:
    table = results.table("ground/interventions")
    figure, axes = one_panel(6.5, 2.2)
    intervals(axes, table, "name")
    axes.set(xlabel="Share", xlim=(0, 1.02))
    return figure, table


def hypotheses(results: Results) -> Drawn:
    table = results.table("controls/variants")
    labels = {
        "macro_f1": "Tile macro-F1",
        "unseen_f1": "F1 on classes that alignment never saw",
        "psnr": "Reconstruction PSNR (dB)",
    }
    figure, axes = panels(1, 3, (9.5, 2.2), sharey=True)
    for panel, (measure, label) in zip(axes[0], labels.items(), strict=True):
        intervals(panel, table[table["measure"] == measure], "variant")
        panel.set(xlabel=label)
    return figure, table


def sweep(results: Results) -> Drawn:
    table, verdicts = results.table("sweep/readings"), results.table("judge/sensitivity")
    figure, axes = panels(1, len(SWEPT), (12, 1.4 + 0.24 * len(verdicts)), sharey=True)
    for panel, (name, (claim, label)) in zip(axes[0], SWEPT.items(), strict=True):
        intervals(panel, table[table["name"] == name], "reading")
        for bar in bars(name):
            panel.axvline(bar, color=RED, linestyle="--")
        panel.set(xlabel=label, title=claim)
    return figure, verdicts.join(
        table.pivot(index="reading", columns="name", values="value")[list(SWEPT)], on="reading"
    )


EXHIBITS = [
    Exhibit(
        "codebooks/null",
        "The size-matched null",
        "How far each code beats random sets of as many crops. A consistent code clears the "
        f"dashed margin at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}.",
        null,
    ),
    Exhibit(
        "codebooks/meaning",
        "Does consistency track meaning?",
        "A dot is a code. Its height is how much better than position alone it predicts its best "
        "concept, on held-out episodes. If the score measures meaning, the cloud rises to the "
        "right.",
        meaning,
    ),
    Exhibit(
        "codebooks/grounding",
        "Reading the world from tokens",
        "Each tile is predicted from the token whose cell holds it. Compare the model with the "
        "untrained tokenizer and with position alone. The positive control has a latent for each "
        "tile, and shows what the instrument can detect.",
        grounding,
    ),
    Exhibit(
        "codebooks/precision",
        "The best code for each concept",
        "Codes are picked on half the episodes and scored on the other half. The dashed lines "
        "are the bars of K10 (left and middle) and K11 (right).",
        precision,
    ),
    Exhibit(
        "codebooks/sanity",
        "Sanity of the heatmaps",
        "A map that depends on the code and on the learned weights loses its correlation when "
        "either changes.",
        sanity,
    ),
    Exhibit(
        "codebooks/interventions",
        "Token swaps and tile edits",
        "If tokens were local, a swap would change only its own cell's tiles, and an edit only "
        "its own token.",
        interventions,
    ),
    Exhibit(
        "codebooks/hypotheses",
        "The paper's two hypotheses",
        "Small tokenizers trained alike, but with local latents (K8) or a loss on the true tiles "
        "(K9). Intervals resample seeds and episodes.",
        hypotheses,
    ),
    Exhibit(
        "codebooks/sweep",
        "Sensitivity to our reading",
        "K1 to K4 on a sample of frames with smaller crops, changing one choice at a time. "
        "Dashed lines are the rules' bars. Compare rows with the default here, not with the full "
        "study.",
        sweep,
    ),
]
