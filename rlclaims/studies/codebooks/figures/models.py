"""All models side by side."""

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import GREY, RED
from rlclaims.figures.style import Drawn, Exhibit, intervals, panels
from rlclaims.studies.codebooks.model_params import NEGATIVE, POSITIVE
from rlclaims.studies.codebooks.statements import bars
from rlclaims.studies.codebooks.tables import ModelResults

ROLES = {POSITIVE: "\n(interpretable control)", NEGATIVE: "\n(meaningless control)"}
MEASURES = {
    "own_code_share": "K12: own-code share",
    "median_excess": "K3: median consistency\nabove the null",
    "consistent_codes": "K3: consistent codes",
    "coverage": "K7: share of frames\ncovered",
}


def models(results: Results) -> Drawn:
    table = results.table("judge/models")
    names = [
        name + ROLES.get(ModelResults(results, name).card.source, "") for name in table["model"]
    ]
    size, widths = (9.5, 1.3 + 0.45 * len(table)), [1.6, *[1] * (len(MEASURES) - 1)]
    figure, axes = panels(1, len(MEASURES), size, sharey=True, width_ratios=widths)
    for panel, (measure, label) in zip(axes[0], MEASURES.items(), strict=True):
        intervals(panel, table.assign(label=names), "label", measure)
        for bar in bars(measure):
            panel.axvline(bar, color=RED, linestyle="--", linewidth=1)
        panel.axvline(0, color=GREY, linewidth=0.5)
        panel.set(xlabel=label)
    return figure, table


EXHIBITS = [
    Exhibit(
        "codebooks/models",
        "Every model side by side",
        "On the left, the paper's thesis: of all that a frame's codes tell about a tile, the share "
        "that the tile's own code tells. The other panels use the paper's measure, the likeness of "
        "a code's crops. Each claim needs its model left of the dashed line. Bars are 95% "
        "intervals over episodes.",
        models,
    )
]
