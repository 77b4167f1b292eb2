"""Our additions to the codebook study."""

import pandas as pd
from matplotlib.ticker import NullFormatter, ScalarFormatter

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
from rlclaims.studies.codebooks.claims import WHERE
from rlclaims.studies.codebooks.model_params import POSITIVE
from rlclaims.studies.codebooks.statements import bars
from rlclaims.studies.codebooks.tables import ModelResults
from rlclaims.studies.codebooks.thresholds import FALSE_DISCOVERY_RATE, MARGIN, UNIQUE

SWEPT = {
    "zero_share": ("K1", "Share of zero maps"),
    "map_correlation_gap": ("K2", "Map correlation,\nwithin − between"),
    "map_correlation_trend": ("K2", "Its trend with frequency"),
    "clustered_codes": ("K4", "Clustered codes"),
}


def null(results: Results) -> Drawn:
    readings = ModelResults(results).card.readings
    table = pd.concat(
        ModelResults(results, reading=name).table("analyze/codes").assign(reading=name)
        for name in readings
    ).dropna(subset="excess")
    if table.empty:
        return nothing("no heatmap gave a crop")
    figure, axes = panels(1, len(readings), (9, 3.6), sharey=True)
    for panel, reading in zip(axes[0], readings, strict=True):
        codes = table[table["reading"] == reading]
        kinds = (False, "not consistent", GREY, "o"), (True, "consistent", ORANGE, "X")
        for consistent, label, colour, marker in kinds:
            own = codes[codes["consistent"] == consistent]
            panel.scatter(own["crops"], own["excess"], 16, colour, marker=marker, lw=0, label=label)
        panel.axhline(MARGIN, color=RED, linestyle="--")
        panel.update_datalim([(1, MARGIN)])
        panel.set(xlabel="Crops of the code", title=f"Grad-CAM {WHERE[reading]}")
        panel.set_xscale("log")
        panel.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    axes[0, 0].set(ylabel="Consistency above the null")
    legend_above(figure, axes[0, 0])
    shown = "reading code crops episodes area excess excess_low excess_high q consistent"
    return figure, table[shown.split()]


def meaning(results: Results) -> Drawn:
    judged, *others = (ModelResults(results, m) for m in results.table("judge/models")["model"])
    readers = {
        own.model: (own.table("analyze/codes").merge(own.table("ground/meanings")), own)
        for own in [judged, *(other for other in others if other.card.source == POSITIVE)]
    }
    figure, axes = panels(len(readers), 2, (8, 3 * len(readers)))
    for row, (reader, (codes, own)) in zip(axes, readers.items(), strict=True):
        for panel, score, label in zip(
            row,
            ("consistency", "excess"),
            ("The paper's consistency", "Consistency above the null"),
            strict=True,
        ):
            panel.scatter(codes[score], codes["best_gain"], s=9, color=BLUE, alpha=0.6, linewidth=0)
            panel.locator_params(axis="x", nbins=5)
            rho = own.estimates("ground")[f"meaning_tracks_{score}"]
            codes[[f"{score}_spearman{end}" for end in ("", "_low", "_high")]] = rho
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
    shown = ["reader", "code", "consistency", "excess", "best_concept", "best_gain"]
    return figure, table[[*shown, *table.filter(like="spearman")]].dropna(subset="best_gain")


def grounding(results: Results) -> Drawn:
    table = results.table("ground/f1")
    figure, axes = one_panel(6.5, 6.5)
    intervals(axes, table, "tile", hue="reader")
    axes.set(xlabel="F1 of the tile map read from tokens, on held-out episodes", xlim=(-0.02, 1.02))
    legend_above(figure, axes)
    return figure, table


def precision(results: Results) -> Drawn:
    each = {m: ModelResults(results, m) for m in results.table("judge/models")["model"]}
    table = pd.concat(own.table("ground/best_codes").assign(model=m) for m, own in each.items())
    if table.empty:
        return nothing("no code occurs often enough")
    figure, axes = panels(
        1, 3, (10, 1.5 + (0.1 + 0.06 * len(each)) * table["concept"].nunique()), sharey=True
    )
    measures = [
        ("precision", "Best code's precision", bars("grass_precision")[0]),
        ("gain", "Above its position's", bars("grass_gain")[0]),
        ("top_recall", "Highest recall of any code", UNIQUE),
    ]
    for panel, (value, label, bar) in zip(axes[0], measures, strict=True):
        intervals(panel, table, "concept", value, hue="model")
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
    figure, axes = panels(1, len(SWEPT), (10, 1.4 + 0.24 * len(verdicts)), sharey=True)
    for panel, (name, (claim, label)) in zip(axes[0], SWEPT.items(), strict=True):
        intervals(panel, table[table["name"] == name], "reading")
        for bar in bars(name):
            panel.axvline(bar, color=RED, linestyle="--")
        panel.set(xlabel=label, title=claim)
    for name in SWEPT:
        own = table[table["name"] == name].set_index("reading")[["value", "low", "high"]]
        verdicts = verdicts.join(
            own.set_axis([name, f"{name}_low", f"{name}_high"], axis=1), "reading"
        )
    return figure, verdicts


EXHIBITS = [
    Exhibit(
        "codebooks/null",
        "Codes against the null",
        "How far each code beats the null: random sets of as many crops, from the same episodes, "
        "with boxes of the same size and place. A consistent code clears the "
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
        "untrained tokenizer and with position alone, all on one sample of frames. K-means on "
        "tiles has a code for each tile, and shows what the instrument can detect.",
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
        "Sanity of the encoder's heatmaps",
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
        "K1, K2 and K4 on a sample of frames with smaller crops, changing one choice at a time. "
        "Dashed lines are the rules' bars. Compare rows with each other, not with the full study.",
        sweep,
    ),
]
