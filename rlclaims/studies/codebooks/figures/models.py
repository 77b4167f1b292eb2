"""All models side by side."""

import pandas as pd
from matplotlib.axes import Axes

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import GREY, RED
from rlclaims.figures.style import Drawn, Exhibit, intervals, one_panel, panels
from rlclaims.studies.codebooks.glossary import role
from rlclaims.studies.codebooks.statements import bars
from rlclaims.studies.codebooks.tables import ModelResults

MEASURES = {
    "own_code_share": "K12: own-code share",
    "median_excess": "K3: median consistency\nabove the null",
    "consistent_codes": "K3: consistent codes",
    "coverage": "K7: share of frames\ncovered",
}
FOR_PAPER = {
    "model": "Model",
    "tokens": "Tokens",
    "codes_used": "Codes used",
    "psnr": "PSNR (dB)",
    "own_code_share": "Own-code share",
    "own_code_share_difference": "Difference from the first",
}


def _draw(axes: Axes, results: Results, table: pd.DataFrame, measure: str) -> None:
    sources = (ModelResults(results, name).card.source for name in table["model"])
    labels = table["model"] + [f"\n({role(source)})" for source in sources]
    intervals(axes, table.assign(label=labels), "label", measure)
    for bar in bars(measure):
        axes.axvline(bar, color=RED, linestyle="--", linewidth=1)
    axes.axvline(0, color=GREY, linewidth=0.5)


def thesis(results: Results) -> Drawn:
    table = results.table("judge/models").filter(regex="^(model|own_code_share(_low|_high)?)$")
    figure, axes = one_panel(4.4, 1 + 0.33 * len(table))
    _draw(axes, results, table, "own_code_share")
    axes.update_datalim([(1, 0)])
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.set(xlabel="Share that a tile's own code tells")
    return figure, table


def models(results: Results) -> Drawn:
    table = results.table("judge/models")
    size, widths = (9.5, 1.3 + 0.45 * len(table)), [1.6, *[1] * (len(MEASURES) - 1)]
    figure, axes = panels(1, len(MEASURES), size, sharey=True, width_ratios=widths)
    for panel, (measure, label) in zip(axes[0], MEASURES.items(), strict=True):
        _draw(panel, results, table, measure)
        panel.set(xlabel=label)
    return figure, table


def _for_paper(table: pd.DataFrame) -> pd.DataFrame:
    ends = "", "_low", "_high"
    names = {key + end: heading + end for key, heading in FOR_PAPER.items() for end in ends}
    return table.filter(names).round(3).rename(columns=names)


EXHIBITS = [
    Exhibit(
        "codebooks/thesis",
        "How much one code tells",
        "With 95% intervals. The thesis needs a model left of the dashed line.",
        thesis,
    ),
    Exhibit(
        "codebooks/models",
        "Every model side by side",
        "On the left, the paper's thesis: of all that a frame's codes tell about a tile, the share "
        "that the tile's own code tells. The other panels use the paper's measure, the likeness of "
        "a code's crops. Each claim needs its model left of the dashed line. Bars are 95% "
        "intervals over episodes.",
        models,
        for_paper=_for_paper,
    ),
]
