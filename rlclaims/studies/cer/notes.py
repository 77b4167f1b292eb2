"""What the scorecard says beside the verdicts. None of it decides one."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from rlclaims import stats
from rlclaims.studies.cer import wording
from rlclaims.studies.cer.analysis import EXPLORATORY, OTHER
from rlclaims.studies.cer.names import LITERAL, NAMES, NOISE, SHORT, TD, label_of, title_of
from rlclaims.studies.cer.params import PAPER_EXPERIMENTS
from rlclaims.studies.cer.parts import Seeds, share
from rlclaims.studies.cer.thresholds import SHARE_MARGIN, WIDER
from rlclaims.verdicts import ALPHA, Claim, sentence

_NOISY = "CER with a noise distance"
_FAMILIES = {OTHER: "other readings of the paper", EXPLORATORY: "exploratory changes"}


def other_readings(comparisons: pd.DataFrame, experiment: str) -> Iterator[str]:
    """Where CER beats DQN or loses to it, when the paper is read or changed otherwise."""
    for name, words in _FAMILIES.items():
        family = comparisons[comparisons["family"] == name]
        rows = family[family["experiment"] == experiment]
        if rows.empty:
            continue
        sides = {"ahead of": rows["corrected_low"] > 0, "behind": rows["corrected_high"] < 0}
        found = [
            f"{side} DQN with "
            + wording.listed(
                f"{label_of(r.reading)} (by {abs(r.difference):.2f})"
                for r in rows[clear].itertuples()
            )
            for side, clear in sides.items()
            if clear.any()
        ]
        said = f"is {wording.listed(found)}" if found else "cannot be told from DQN under any"
        yield (
            f"Of {len(rows)} {words}, CER {said}, after one correction for all {len(family)} such "
            "comparisons."
        )


def _optimal(seeds: Seeds) -> dict[str, pd.Series]:
    arms = {name: seeds.of("exp3", algorithm, "optimal") for algorithm, name in NAMES.items()}
    return arms | {_NOISY: seeds.of("exp3", "cer", "optimal", NOISE)}


def optimal_shares(seeds: Seeds) -> Iterator[str]:
    """Who reaches Experiment 3's best return, and whether CER's distance is why."""
    arms = _optimal(seeds)
    if shares := [f"{k} {wording.percent(share(v, ALPHA))}" for k, v in arms.items() if len(v)]:
        yield f"Seeds whose greedy episode gets the best return: {wording.listed(shares)}."
    gains = {name: 100 * (arms["CER"] - arms[name]).dropna() for name in ("DQN", _NOISY)}
    leads = [
        wording.lead("CER", name, stats.mean(gain), 100 * SHARE_MARGIN, digits=1, unit=" points")
        for name, gain in gains.items()
        if len(gain) > 1
    ]
    if leads:
        yield sentence(f"in that share, seed by seed, {'; '.join(leads)}")


def optimal_beside(seeds: Seeds) -> Iterator[str]:
    arms = _optimal(seeds)
    if said := [f"{arms[n].mean():.0%} for {n}" for n in ("DQN", _NOISY) if len(arms[n])]:
        yield f"the share at the best return is {wording.listed(said)}"


def td_unlearnt(seeds: Seeds) -> Iterator[str]:
    """A lead says little where even the leader ends below a straight walk to the goal."""
    finals = [
        pd.concat(seeds.of(name, algorithm, reading=TD) for name in PAPER_EXPERIMENTS).mean()
        for algorithm in ("cer", "dqn")
    ]
    if max(finals) < 0:
        cer, dqn = map(wording.number, finals)
        yield (
            f"but neither learns the task with these targets (mean final returns of {cer} and "
            f"{dqn}, where the best is near 10), so this is no evidence that CER is of use there"
        )


def _returns(seeds: Seeds, experiment: str, algorithms: list[str], reading: str) -> list[str]:
    finals = {NAMES[a]: seeds.of(experiment, a, reading=reading) for a in algorithms}
    return [
        f"{name} {wording.number(final.mean())}" for name, final in finals.items() if len(final)
    ]


def short_timeout(seeds: Seeds) -> Iterator[str]:
    if short := _returns(seeds, "exp3", [*NAMES], SHORT):
        usual = _returns(seeds, "exp3", [*NAMES], LITERAL)
        yield (
            "The paper says that this grid converges very poorly with a short timeout and a fast "
            f"decay. Final returns are then {wording.listed(short)}, against "
            f"{wording.listed(usual or ['none run'])}. This checks our reading, and has no verdict."
        )


def td_experiments(seeds: Seeds) -> Iterator[str]:
    for name in PAPER_EXPERIMENTS:
        if len(gain := seeds.gain([name], "cer", "dqn", reading=TD).dropna()):
            returns = wording.listed(_returns(seeds, name, ["cer", "dqn"], TD))
            lead = wording.lead("CER", "DQN", stats.mean(gain))
            yield f"{title_of(name)}: {lead}. Final returns are {returns}."


def wider_margins(claim: Claim) -> Iterator[str]:
    """Release 0.4.0 allowed more for "like" and "no worse" in final return."""
    parts = [
        replace(part, rule=WIDER.get(part.rule, part.rule)) if part.area else part
        for part in claim.parts
    ]
    if parts != claim.parts:
        (wider,) = {new.rule for new, old in zip(parts, claim.parts, strict=True) if new != old}
        verdict = replace(claim, parts=parts).verdict
        outcome = "the same" if verdict == claim.verdict else f"“{verdict}”"
        yield f"With release 0.4.0's wider margin ({wider.needs}) the verdict would be {outcome}."
