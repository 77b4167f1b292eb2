"""K1 to K11: the codebook paper's claims. Every interval resamples episodes."""

from math import isnan

import pandas as pd

from rlclaims.artifacts.results import to_estimates
from rlclaims.stats import Estimate
from rlclaims.verdicts import HOLDS, INCONCLUSIVE, UNDEFINED, Claim, Part, Rule

SWEPT = ("K1", "K2", "K3", "K4")
CONTROLS = ("K8", "K9")  # these train tokenizers of their own, whatever model is studied


def stated(found: dict[str, Estimate]) -> list[Claim]:
    """From the estimates of `analyze`, `ground` and `controls`."""

    def part(name: str, measure: str, rule: Rule) -> Part:
        return Part(measure, lambda alpha: found.get(name, UNDEFINED), rule)

    def files(*names: str) -> list[str]:
        return [f"codebooks/{name}.png" for name in names]

    return [
        Claim(
            "K1",
            "About 90% of heatmaps are all zero, and most codes have some that are not.",
            "90% zero; 477 of 512 codes",
            [
                part(
                    "zero_share",
                    "share of heatmaps that are all zero",
                    Rule(0.8, 0.95, inclusive=True),
                ),
                part(
                    "codes_with_maps",
                    "share of codes with a heatmap",
                    Rule(low=0.85, inclusive=True),
                ),
            ],
            files("sweep", "sanity"),
        ),
        Claim(
            "K2",
            "A code's heatmaps fall on the same regions, the more so for frequent codes.",
            "judged by eye",
            [
                part("map_correlation_gap", "map correlation, within − between codes", Rule(low=0)),
                part(
                    "map_correlation_trend", "rank correlation of that with frequency", Rule(low=0)
                ),
            ],
            files("table1", "sweep"),
        ),
        Claim(
            "K3",
            "Most codes are barely more consistent than random crops; at best a handful are "
            "consistent.",
            "a minimal difference; a handful",
            [
                part("median_excess", "median consistency above the null", Rule(high=0.05)),
                part("consistent_codes", "consistent codes", Rule(high=10, inclusive=True)),
            ],
            files("figure2a", "null", "meaning", "table2", "table3"),
        ),
        Claim(
            "K4",
            "Of the ten most consistent codes, only a handful cluster strongly.",
            "a handful of 10",
            [
                part(
                    "clustered_codes",
                    "codes with a silhouette above 0.25",
                    Rule(high=5, inclusive=True),
                )
            ],
            files("figure2b"),
        ),
        Claim(
            "K5",
            "No code dominates, and frequency drops off after the top ten.",
            "the top code has just over 1%",
            [
                part("top_share", "the top code's share", Rule(high=0.02)),
                part(
                    "top_ten_over_median",
                    "the top ten's mean share ÷ the median",
                    Rule(low=2, inclusive=True),
                ),
            ],
            files("figure3"),
        ),
        Claim(
            "K6",
            "Codes seldom co-occur; the top pairs are consistent, but cover very few frames.",
            "a top rate of 18%; 0.1% of frames",
            [
                part("top_rate", "the top co-occurrence rate", Rule(high=0.3)),
                *(
                    part(f"pair{n}_excess", f"pair {n}: consistency above the null", Rule(low=0.05))
                    for n in (1, 2)
                ),
                *(
                    part(f"pair{n}_coverage", f"pair {n}: share of frames", Rule(high=0.005))
                    for n in (1, 2)
                ),
            ],
            files("figure4", "table4"),
        ),
        Claim(
            "K7",
            "Interpretable codes and pairs may not cover 10% of observations.",
            "under 10%",
            [
                part(
                    "coverage", "held-out frames with a consistent code or top pair", Rule(high=0.1)
                )
            ],
            [*files("null", "figure4"), "data/analyze/estimates.csv"],
        ),
        Claim(
            "K8",
            "Codes fail to isolate entities because every latent has seen the whole image.",
            "untested there",
            [part("local_macro_f1_gain", "tile macro-F1, local − plain latents", Rule(low=0.05))],
            files("hypotheses", "interventions"),
        ),
        Claim(
            "K9",
            "Discretization needs semantic alignment beside it.",
            "untested there",
            [part("aligned_macro_f1_gain", "tile macro-F1, aligned − plain", Rule(low=0.05))],
            files("hypotheses"),
            notes=["This can show that alignment helps, not that it is needed."],
        ),
        Claim(
            "K10",
            "A few codes do capture grass, water, stone and the inventory.",
            "judged by eye",
            [
                part(f"{concept}_{name}", f"the best code for {concept}: {measure}", Rule(low=bar))
                for concept in ("grass", "water", "stone", "inventory")
                for name, measure, bar in (
                    ("precision", "precision", 0.8),
                    ("gain", "precision above its position's", 0),
                )
            ],
            files("precision", "grounding"),
        ),
        Claim(
            "K11",
            "Codes have no guarantee of uniqueness: a concept is spread over many.",
            "not measured there",
            [
                part(
                    "shared_classes",
                    "share of predicted tile classes with no code above 0.5 recall",
                    Rule(low=0.5),
                )
            ],
            files("precision", "grounding"),
        ),
    ]


def sensitivity(sweep: pd.DataFrame) -> pd.DataFrame:
    """K1 to K4's plain verdicts under each reading of the method."""
    rows = [
        {"reading": reading}
        | {c.id: c.verdict for c in stated(to_estimates(table)) if c.id in SWEPT}
        for reading, table in sweep.groupby("reading", sort=False)
    ]
    return pd.DataFrame(rows)


def claims(found: dict[str, Estimate], readings: pd.DataFrame, unmet: list[str]) -> list[Claim]:
    """`readings` is the `sensitivity` table, and `unmet` the health targets missed."""
    judged = {claim.id: claim for claim in stated(found)}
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
    excess, count = (
        found.get(n, UNDEFINED).value for n in ("median_box_excess", "box_consistent_codes")
    )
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
