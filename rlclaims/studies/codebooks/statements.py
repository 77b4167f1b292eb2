"""K1 to K12: what the codebook paper claims, and what each claim needs of our estimates."""

from math import isfinite
from typing import Literal, NamedTuple

from rlclaims.studies.codebooks.thresholds import (
    K10_CONCEPTS,
    MARGIN,
    PRECISE,
    SHOWN_PAIRS,
    STRONG_SILHOUETTE,
    UNIQUE,
)
from rlclaims.verdicts import Rule

PAPER_CODES, PAPER_FRAMES = 477, 127_434  # codes with a heatmap, and frames
PAIRS = range(1, SHOWN_PAIRS + 1)


class Needs(NamedTuple):
    name: str  # of the estimate
    measure: str
    rule: Rule
    support: str = "held_out_episodes"  # the estimate that counts the episodes behind it


class Statement(NamedTuple):
    id: str
    text: str
    paper_value: str
    rests_on: Literal["maps", "counted maps", "tokens", "other tokenizers"]
    needs: list[Needs]
    found: str  # a clause that says what we measured, with the estimates' names in braces
    figures: list[str]

    @property
    def evidence(self) -> list[str]:
        return [f"codebooks/{name}.png" for name in self.figures]


STATEMENTS = [
    Statement(
        "K1",
        "About 90% of heatmaps are all zero, and most codes have some that are not.",
        f"90% zero; {PAPER_CODES} of 512 codes",
        "maps",
        [
            Needs(
                "zero_share",
                "the share of heatmaps that are all zero",
                Rule(0.8, 0.95, inclusive=True),
                "episodes",
            ),
            Needs(
                "codes_with_maps",
                "the share of codes with a heatmap",
                Rule(low=0.85, inclusive=True),
                "episodes",
            ),
        ],
        "{zero_share:.0%} of heatmaps are all zero and {codes_with_maps:.0%} of codes have one",
        ["sweep", "sanity"],
    ),
    Statement(
        "K2",
        "A code's heatmaps fall on the same regions, the more so for frequent codes.",
        "judged by eye",
        "maps",
        [
            Needs(
                "map_correlation_gap",
                "the maps' correlation within less between codes",
                Rule(low=0),
                "map_episodes",
            ),
            Needs(
                "map_correlation_trend",
                "its rank correlation with frequency",
                Rule(low=0),
                "map_episodes",
            ),
        ],
        "maps correlate {map_correlation_gap:.2f} more within a code than between codes, with a "
        "trend of {map_correlation_trend:+.2f} in frequency",
        ["table1", "sweep"],
    ),
    Statement(
        "K3",
        "Most codes are barely more consistent than random crops; at best a handful are "
        "consistent.",
        "a minimal difference; a handful",
        "maps",
        [
            Needs(
                "median_excess",
                "the median consistency above the null",
                Rule(high=MARGIN),
                "crop_episodes",
            ),
            Needs(
                "consistent_codes",
                "the number of consistent codes",
                Rule(high=10, inclusive=True),
                "crop_episodes",
            ),
        ],
        "the median code beats matched random crops by {median_excess:.3f} and the consistent "
        "codes number {consistent_codes:.0f}",
        ["figure2a", "null", "meaning", "table2", "table3"],
    ),
    Statement(
        "K4",
        "Of the ten most consistent codes, only a handful cluster strongly.",
        "a handful of 10",
        "maps",
        [
            Needs(
                "clustered_codes",
                f"the number with a silhouette above {STRONG_SILHOUETTE}",
                Rule(high=5, inclusive=True),
                "crop_episodes",
            )
        ],
        "strong clusters number {clustered_codes:.0f} among the ten",
        ["figure2b"],
    ),
    Statement(
        "K5",
        "No code dominates, and frequency drops off after the top ten.",
        "the top code has just over 1%",
        "counted maps",
        [
            Needs("top_share", "the top code's share", Rule(high=0.02), "counted_episodes"),
            Needs(
                "top_ten_over_median",
                "the top ten's mean share ÷ the median",
                Rule(low=2, inclusive=True),
                "counted_episodes",
            ),
        ],
        "the top code has {top_share:.1%} of occurrences and the top ten have "
        "{top_ten_over_median:.1f} times the median",
        ["figure3"],
    ),
    Statement(
        "K6",
        "Codes seldom co-occur; the top pairs are consistent, but cover very few frames.",
        "a top rate of 18%; 0.1% of frames",
        "counted maps",
        [
            Needs("top_rate", "the top co-occurrence rate", Rule(high=0.3), "pair1_episodes"),
            *(
                Needs(
                    f"pair{n}_excess",
                    f"pair {n}'s consistency above the null",
                    Rule(low=MARGIN),
                    f"pair{n}_crop_episodes",
                )
                for n in PAIRS
            ),
            *(
                Needs(
                    f"pair{n}_coverage",
                    f"pair {n}'s share of frames",
                    Rule(high=0.005),
                    f"pair{n}_episodes",
                )
                for n in PAIRS
            ),
        ],
        "the top pair co-occurs at a rate of {top_rate:.0%}, in {pair1_coverage:.1%} of frames",
        ["figure4", "table4"],
    ),
    Statement(
        "K7",
        "Interpretable codes and pairs may not cover 10% of observations.",
        "under 10%",
        "counted maps",
        [
            Needs(
                "coverage",
                "the share of frames with a consistent code or top pair",
                Rule(high=0.1),
                "coverage_episodes",
            )
        ],
        "consistent codes and top pairs cover {coverage:.0%} of held-out frames",
        ["null", "figure4", "models"],
    ),
    Statement(
        "K8",
        "Codes fail to isolate entities because every latent has seen the whole image.",
        "untested there",
        "other tokenizers",
        [
            Needs(
                "local_macro_f1_gain",
                "the gain in tile macro-F1 from local latents",
                Rule(low=0.05),
            )
        ],
        "in small tokenizers of our own, an encoder that sees each patch alone changes the "
        "macro-F1 of tiles read from codes by {local_macro_f1_gain:+.3f}",
        ["hypotheses", "interventions"],
    ),
    Statement(
        "K9",
        "Discretization needs semantic alignment beside it.",
        "untested there",
        "other tokenizers",
        [
            Needs(
                "aligned_macro_f1_gain", "the gain in tile macro-F1 from alignment", Rule(low=0.05)
            )
        ],
        "in small tokenizers of our own, a loss on the true tiles changes the macro-F1 of tiles "
        "read from codes by {aligned_macro_f1_gain:+.3f}, and by {aligned_unseen_f1_gain:+.3f} on "
        "the classes that it never saw (this can show that alignment helps, not that it is needed)",
        ["hypotheses"],
    ),
    Statement(
        "K10",
        "A few codes do capture grass, water, stone and the inventory.",
        "judged by eye",
        "tokens",
        [
            Needs(
                f"{concept}_{name}",
                f"the best candidate's {measure} for {concept} (99% interval)",
                Rule(low=bar),
                f"{concept}_episodes",
            )
            for concept in K10_CONCEPTS
            for name, measure, bar in (
                ("precision", "precision", PRECISE),
                ("gain", "precision above its positions'", 0),
            )
        ],
        "the best candidate codes have a held-out precision (and gain over their positions) of "
        + ", ".join(
            f"{{{concept}_precision:.2f}} for {concept} ({{{concept}_gain:+.2f}})"
            for concept in K10_CONCEPTS
        ),
        ["precision", "grounding"],
    ),
    Statement(
        "K11",
        "Codes have no guarantee of uniqueness: a concept is spread over many.",
        "not measured there",
        "tokens",
        [
            Needs(
                "shared_classes",
                f"the share of predicted tile classes with no code above {UNIQUE} recall",
                Rule(low=0.5),
            )
        ],
        "{shared_classes:.0%} of the tile classes that codes predict have no one code that finds "
        "most of their tiles",
        ["precision", "grounding"],
    ),
    Statement(
        "K12",
        "The thesis: quantization does little to disentangle concepts, so a code by itself does "
        "not tell what is there.",
        "not measured there",
        "tokens",
        [Needs("own_code_share", "the own-code share", Rule(high=0.5))],
        "a tile's own code tells {own_code_share:.0%} of what all the codes together tell about it",
        ["models", "grounding"],
    ),
]


def bars(name: str) -> list[float]:
    """The limits in the rule for an estimate, for figures to draw."""
    (rule,) = (each.rule for stated in STATEMENTS for each in stated.needs if each.name == name)
    return [limit for limit in (rule.low, rule.high) if isfinite(limit)]
