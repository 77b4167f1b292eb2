"""K1 to K11: the codebook paper's claims. Every interval resamples episodes."""

from math import isfinite, isnan
from typing import NamedTuple

import pandas as pd

from rlclaims.artifacts.results import to_estimates
from rlclaims.stats import Estimate
from rlclaims.studies.codebooks.thresholds import (
    K10_CONCEPTS,
    MARGIN,
    PRECISE,
    SHOWN_PAIRS,
    STRONG_SILHOUETTE,
    UNIQUE,
)
from rlclaims.verdicts import HOLDS, INCONCLUSIVE, Claim, Part, Rule, look_up

SWEPT = ("K1", "K2", "K3", "K4")
CONTROLS = ("K8", "K9")  # these train tokenizers of their own, whatever model is studied


class Needs(NamedTuple):
    name: str  # of the estimate
    measure: str
    rule: Rule

    def part(self, found: dict[str, Estimate]) -> Part:
        estimate = look_up(found, self.name)
        return Part(self.measure, lambda alpha: estimate, self.rule)


class Statement(NamedTuple):
    id: str
    text: str
    paper_value: str
    needs: list[Needs]
    evidence: list[str]
    notes: tuple[str, ...] = ()

    def claim(self, found: dict[str, Estimate]) -> Claim:
        parts = [each.part(found) for each in self.needs]
        return Claim(
            self.id, self.text, self.paper_value, parts, self.evidence, notes=[*self.notes]
        )


def files(*names: str) -> list[str]:
    return [f"codebooks/{name}.png" for name in names]


STATEMENTS = [
    Statement(
        "K1",
        "About 90% of heatmaps are all zero, and most codes have some that are not.",
        "90% zero; 477 of 512 codes",
        [
            Needs(
                "zero_share",
                "share of heatmaps that are all zero",
                Rule(0.8, 0.95, inclusive=True),
            ),
            Needs(
                "codes_with_maps",
                "share of codes with a heatmap",
                Rule(low=0.85, inclusive=True),
            ),
        ],
        files("sweep", "sanity"),
    ),
    Statement(
        "K2",
        "A code's heatmaps fall on the same regions, the more so for frequent codes.",
        "judged by eye",
        [
            Needs("map_correlation_gap", "map correlation, within − between codes", Rule(low=0)),
            Needs("map_correlation_trend", "rank correlation of that with frequency", Rule(low=0)),
        ],
        files("table1", "sweep"),
    ),
    Statement(
        "K3",
        "Most codes are barely more consistent than random crops; at best a handful are "
        "consistent.",
        "a minimal difference; a handful",
        [
            Needs("median_excess", "median consistency above the null", Rule(high=MARGIN)),
            Needs("consistent_codes", "consistent codes", Rule(high=10, inclusive=True)),
        ],
        files("figure2a", "null", "meaning", "table2", "table3"),
    ),
    Statement(
        "K4",
        "Of the ten most consistent codes, only a handful cluster strongly.",
        "a handful of 10",
        [
            Needs(
                "clustered_codes",
                f"codes with a silhouette above {STRONG_SILHOUETTE}",
                Rule(high=5, inclusive=True),
            )
        ],
        files("figure2b"),
    ),
    Statement(
        "K5",
        "No code dominates, and frequency drops off after the top ten.",
        "the top code has just over 1%",
        [
            Needs("top_share", "the top code's share", Rule(high=0.02)),
            Needs(
                "top_ten_over_median",
                "the top ten's mean share ÷ the median",
                Rule(low=2, inclusive=True),
            ),
        ],
        files("figure3"),
    ),
    Statement(
        "K6",
        "Codes seldom co-occur; the top pairs are consistent, but cover very few frames.",
        "a top rate of 18%; 0.1% of frames",
        [
            Needs("top_rate", "the top co-occurrence rate", Rule(high=0.3)),
            *(
                Needs(f"pair{n}_excess", f"pair {n}: consistency above the null", Rule(low=MARGIN))
                for n in range(1, SHOWN_PAIRS + 1)
            ),
            *(
                Needs(f"pair{n}_coverage", f"pair {n}: share of frames", Rule(high=0.005))
                for n in range(1, SHOWN_PAIRS + 1)
            ),
        ],
        files("figure4", "table4"),
    ),
    Statement(
        "K7",
        "Interpretable codes and pairs may not cover 10% of observations.",
        "under 10%",
        [Needs("coverage", "held-out frames with a consistent code or top pair", Rule(high=0.1))],
        [*files("null", "figure4"), "data/analyze/estimates.csv"],
    ),
    Statement(
        "K8",
        "Codes fail to isolate entities because every latent has seen the whole image.",
        "untested there",
        [Needs("local_macro_f1_gain", "tile macro-F1, local − plain latents", Rule(low=0.05))],
        files("hypotheses", "interventions"),
    ),
    Statement(
        "K9",
        "Discretization needs semantic alignment beside it.",
        "untested there",
        [Needs("aligned_macro_f1_gain", "tile macro-F1, aligned − plain", Rule(low=0.05))],
        files("hypotheses"),
        ("This can show that alignment helps, not that it is needed.",),
    ),
    Statement(
        "K10",
        "A few codes do capture grass, water, stone and the inventory.",
        "judged by eye",
        [
            Needs(f"{concept}_{name}", f"the best code for {concept}: {measure}", Rule(low=bar))
            for concept in K10_CONCEPTS
            for name, measure, bar in (
                ("precision", "precision", PRECISE),
                ("gain", "precision above its position's", 0),
            )
        ],
        files("precision", "grounding"),
    ),
    Statement(
        "K11",
        "Codes have no guarantee of uniqueness: a concept is spread over many.",
        "not measured there",
        [
            Needs(
                "shared_classes",
                f"share of predicted tile classes with no code above {UNIQUE} recall",
                Rule(low=0.5),
            )
        ],
        files("precision", "grounding"),
    ),
]


def bars(name: str) -> list[float]:
    """The limits in the rule for an estimate, for figures to draw."""
    (rule,) = (each.rule for stated in STATEMENTS for each in stated.needs if each.name == name)
    return [limit for limit in (rule.low, rule.high) if isfinite(limit)]


def sensitivity(sweep: pd.DataFrame) -> pd.DataFrame:
    """K1 to K4's plain verdicts under each reading of the method."""
    rows = [
        {"reading": reading}
        | {s.id: s.claim(to_estimates(table)).verdict for s in STATEMENTS if s.id in SWEPT}
        for reading, table in sweep.groupby("reading", sort=False)
    ]
    return pd.DataFrame(rows)


def claims(found: dict[str, Estimate], readings: pd.DataFrame, unmet: list[str]) -> list[Claim]:
    """`readings` is the `sensitivity` table, and `unmet` the health targets missed."""
    judged = {stated.id: stated.claim(found) for stated in STATEMENTS}
    recovered = readings["reading"][readings["K1"] == HOLDS].tolist()
    if judged["K1"].verdict != HOLDS:
        judged["K1"].verdict = HOLDS if recovered else INCONCLUSIVE
        note = (
            "The paper's share of zero maps appears only under another reading: "
            f"{', '.join(recovered)}."
            if recovered
            else f"None of {len(readings)} readings gives the paper's share of zero maps, "
            "so we have not recovered its method."
        )
        for number in range(1, 8):
            judged[f"K{number}"].notes.append(note)
    excess, count = (look_up(found, n).value for n in ("median_box_excess", "box_consistent_codes"))
    if not isnan(excess):
        for name in "K3", "K7":
            judged[name].notes.append(
                "The verdict uses the size-matched null. Against a second null, which also matches "
                f"each box's size and place, the median excess is {excess:.3f} and {count:.0f} "
                "codes are consistent."
            )
    for name in SWEPT[1:]:
        counts = readings[name].value_counts()
        if len(counts) > 1:
            spread = ", ".join(f"{verdict} under {count}" for verdict, count in counts.items())
            judged[name].notes.append(
                f"On a sample of frames this depends on the reading: {spread}."
            )
    for claim in judged.values():
        if unmet and claim.id not in CONTROLS:
            claim.notes.append(
                f"The model is unhealthy: it misses its target for {', '.join(unmet)}."
            )
    return list(judged.values())
