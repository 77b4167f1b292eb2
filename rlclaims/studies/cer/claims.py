"""R1 to R7: the replay paper's claims. docs/replay-study.md says when their rules were fixed."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from rlclaims.artifacts.results import Results
from rlclaims.stats import Estimate
from rlclaims.studies.cer import luck, notes, thresholds, wording
from rlclaims.studies.cer.names import LITERAL, NAMES, NOISE, TD, title_of
from rlclaims.studies.cer.params import PAPER_EXPERIMENTS, PAPER_SEEDS, TrainCer
from rlclaims.studies.cer.parts import Seeds, part, share
from rlclaims.studies.cer.scale import scale_of
from rlclaims.studies.cer.thresholds import BEATS, LIKE, NO_WORSE, PAPER_AHEAD, PAPER_ALIKE
from rlclaims.verdicts import (
    ALPHA,
    CONTRADICTED,
    HOLDS,
    INCONCLUSIVE,
    NOT_TESTED,
    Claim,
    Part,
    sentence,
)

RANKINGS = ["cer/figure3.png", "cer/summary.png", "cer/seeds_needed.png", "cer/seeds.csv"]
# What makes each reading the one that its claim is about.
DEFINING: dict[str, dict[str, str]] = {
    LITERAL: {},
    NOISE: {"moves": "noise"},
    TD: {"targets": "one_step"},
}
_OPENINGS = {
    CONTRADICTED: "against the claim",
    NOT_TESTED: "with no verdict",
    INCONCLUSIVE: "not settled by its rule",
    HOLDS: "as claimed",
}


def _finding(claim: Claim, caveats: Iterable[str]) -> str:
    """Every part in words, those that decide the verdict first."""
    reasons = sorted({each.untested for each in claim.parts} - {""})
    said: dict[str, list[str]] = {verdict: [] for verdict in _OPENINGS}
    for each, verdict in zip(claim.parts, claim.part_verdicts, strict=True):
        if each.words:
            said[verdict].append(each.words(each.interval(ALPHA)))
    groups = [f"{_OPENINGS[v]}: {wording.listed(own)}" for v, own in said.items() if own]
    if any(each.words and each.rule in (LIKE, NO_WORSE) for each in claim.parts):
        groups.append(f"the claim allows a difference of up to {thresholds.MARGIN}")
    return sentence("; ".join([*groups, *caveats, *reasons]))


def _claim(
    params: TrainCer,
    reading: str,
    experiments: Iterable[str],
    *fields: Any,
    caveats: Iterable[str] = (),
    **more: Any,
) -> Claim:
    claim = replace(Claim(*fields, **more), corrected=True)
    if reading not in params.readings:
        return replace(claim, scale="not run", untested=f"there is no reading `{reading}`")
    claim.scale = scale_of(params, reading, experiments, **DEFINING[reading])
    for key, value in DEFINING[reading].items():
        if getattr(params.learning_under(reading), key) != value:
            return replace(claim, untested=f"the reading `{reading}` lacks `{key}: {value}`")
    return replace(
        claim, finding=_finding(claim, caveats), notes=[*claim.notes, *notes.wider_margins(claim)]
    )


def _ranking(seeds: Seeds, experiment: str) -> list[Part]:
    return [
        seeds.versus([experiment], a, b, rule)
        for rule, reported in ((LIKE, PAPER_ALIKE), (BEATS, PAPER_AHEAD))
        for a, b in reported.get(experiment, [])
    ]


def _far_below(seeds: Seeds, algorithm: str) -> Part:
    return part(
        f"{NAMES[algorithm]}, final return",
        seeds.of("exp2", algorithm),
        thresholds.FAR_BELOW,
        lambda found: f"{NAMES[algorithm]} ends at {wording.number(found.value)}",
    )


def _separation(probes: Seeds, episodes: int) -> list[Part]:
    margin = thresholds.EPISODE_MARGIN * episodes
    gain = partial(probes.gain, ["exp3"])
    return [
        part(
            "CER − DQN, gap between the two values before W1",
            gain("cer", "dqn", "gap_before"),
            BEATS,
            lambda found: wording.lead("CER", "DQN", found) + " in the gap before W1",
        ),
        part(
            "episodes by which CER separates them sooner",
            gain("dqn", "cer", "first_separated"),
            replace(BEATS, refuted_below=margin),
            lambda found: (
                wording.lead("CER", "DQN", found, margin, 0, " episodes") + " in opening it"
            ),
        ),
        part(
            "CER − DQN, gap between the two values after W1",
            gain("cer", "dqn", "gap_after"),
            LIKE,
            lambda found: wording.lead("CER", "DQN", found) + " in the gap after W1",
        ),
        part(
            "share of training with both actions in CER's buffer",
            probes.of("exp3", "cer", "probes_held"),
            thresholds.MOST_OF_TRAINING,
            lambda found: f"CER's buffer holds both actions for {found.value:.0%} of training",
        ),
    ]


def judge(results: Results, params: TrainCer) -> list[Claim]:
    seeds, probes = (Seeds(results.table(f"analyze_cer/{name}")) for name in ("seeds", "probes"))
    others = partial(notes.other_readings, results.table("analyze_cer/comparisons"))
    literal, paper = partial(_claim, params, LITERAL), list(PAPER_EXPERIMENTS)
    third = (PAPER_EXPERIMENTS | params.experiments)["exp3"].under(params.learning)
    optimal = part(
        "share of CER's seeds at the best return",
        seeds.of("exp3", "cer", "optimal"),
        thresholds.TEN_OF_TEN,
        lambda found: f"{wording.percent(found)} of CER's seeds reach the best return",
        share,
    )
    return [
        literal(
            ["exp1"],
            "R1",
            "With one waypoint on a small grid, CER beats DQN, PER and CER without contrast.",
            "CER ends highest",
            _ranking(seeds, "exp1"),
            RANKINGS,
            notes=[*others("exp1")],
        ),
        literal(
            ["exp2"],
            "R2",
            "With two helpful waypoints, both kinds of CER beat DQN and PER, and all end far "
            "below the best return.",
            "both end higher; all far below 9.72",
            [*_ranking(seeds, "exp2"), *(_far_below(seeds, algorithm) for algorithm in NAMES)],
            RANKINGS,
            notes=[*others("exp2")],
        ),
        literal(
            ["exp3"],
            "R3",
            "On the large grid every CER seed reaches the best return, and the other algorithms "
            "end lower.",
            "10 of 10 seeds reach 9.78",
            [optimal, *_ranking(seeds, "exp3")],
            ["cer/optimal.png", *RANKINGS],
            notes=[*notes.optimal_shares(seeds), *others("exp3"), *notes.short_timeout(seeds)],
            caveats=notes.optimal_beside(seeds),
        ),
        literal(
            ["exp4"],
            "R4",
            "With two waypoints that hurt alone, CER is like PER, and CER without contrast ends "
            "below DQN.",
            "CER ≈ PER; no contrast < DQN",
            _ranking(seeds, "exp4"),
            RANKINGS,
            notes=[*others("exp4")],
        ),
        literal(
            ["exp3"],
            "R5",
            "Before the waypoint, CER holds both actions and separates their values more clearly "
            "and sooner than DQN; after it, the two are alike.",
            "a clear, much faster separation",
            _separation(probes, third.episodes),
            ["cer/figure4.png", "cer/buffer.png", "data/analyze_cer/probes.csv"],
        ),
        _claim(
            params,
            NOISE,
            paper,
            "R6",
            "With a useless distance function, CER is no worse than DQN.",
            "untested there",
            [
                seeds.versus([name], "cer", "dqn", NO_WORSE, NOISE, f" in {title_of(name)}")
                for name in paper
            ],
            ["cer/forest.png", "cer/seeds.csv"],
        ),
        _claim(
            params,
            TD,
            paper,
            "R7",
            "CER carries over to temporal-difference targets.",
            "untested there",
            [seeds.versus(paper, "cer", "dqn", BEATS, TD, " over the four experiments")],
            ["cer/forest.png", "cer/seeds.csv"],
            notes=[
                *notes.td_experiments(seeds),
                "This tests one-step Q-learning. The paper also expects CER to suit almost any "
                "off-policy method, and the others stay untested.",
            ],
            caveats=notes.td_unlearnt(seeds),
        ),
    ]


def metrics(results: Results) -> dict[str, Any]:
    """By experiment and algorithm under `literal`, and the same for the others under "readings"."""
    readings: dict[str, Any] = {}
    for row in results.table("analyze_cer/summary").itertuples():
        own = readings.setdefault(row.reading, {}).setdefault(row.experiment, {})
        own[row.algorithm] = {"final_return": row.final_return, "optimal": row.optimal}
    return readings.pop(LITERAL) | {"readings": readings}


def summary(results: Results, params: TrainCer) -> str:
    """What we found, in two or three sentences."""
    count = params.readings[LITERAL].seeds
    if count < thresholds.FEWEST_SEEDS:
        return (
            f"With {count} seeds there are estimates and no verdicts, which take "
            f"{thresholds.FEWEST_SEEDS}."
        )
    table = results.table("analyze_cer/comparisons")
    table = table[(table["reading"] == LITERAL) & (table["algorithm"] == "cer")]
    said: list[str] = []
    for baseline in "dqn", "per":
        gains = {
            row.experiment: Estimate(row.difference, row.difference_low, row.difference_high)
            for row in table[table["baseline"] == baseline].itertuples()
        }
        if gains:
            opening = "It" if said else f"Over {count:,} seeds, CER's final return"
            said.append(f"{opening} is {wording.standings(NAMES[baseline], gains)}.")
    chances = results.table("analyze_cer/orderings")
    ten = chances[(chances["relation"] == luck.ALL) & (chances["seeds"] == PAPER_SEEDS)]
    if len(ten):
        span = " to ".join(dict.fromkeys(f"{c:.0%}" for c in ten["chance"].agg(["min", "max"])))
        said.append(
            f"A study of {PAPER_SEEDS} seeds, the paper's size, would rank an "
            f"experiment's algorithms as the paper does {span} of the time."
        )
    return " ".join(said) or "None of the paper's comparisons was run."
