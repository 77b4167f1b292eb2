"""Estimates in plain words."""

from collections.abc import Iterable

from rlclaims.stats import Estimate
from rlclaims.studies.cer.names import title_of
from rlclaims.studies.cer.thresholds import MARGIN


def listed(items: Iterable[str]) -> str:
    *others, last = items
    joint = ", and " if any("," in item or " and " in item for item in [*others, last]) else " and "
    return ", ".join(others) + joint + last if others else last


def number(value: float, digits: int = 2) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−")


def span(found: Estimate, digits: int = 2, unit: str = "") -> str:
    value, low, high = (number(each, digits) for each in found)
    return f"{value}{unit} ({low} to {high})"


def percent(found: Estimate) -> str:
    return span(Estimate(*(100 * each for each in found)), 1, "%")


def _negligible(gain: Estimate, margin: float) -> bool:
    return max(-gain.low, gain.high) <= margin


def lead(
    a: str, b: str, gain: Estimate, margin: float = MARGIN, digits: int = 2, unit: str = ""
) -> str:
    """Who is ahead and by how much, from an estimate of a − b."""
    if gain.low > 0:
        return f"{a} is ahead of {b} by {span(gain, digits, unit)}"
    if gain.high < 0:
        return lead(b, a, Estimate(-gain.value, -gain.high, -gain.low), margin, digits, unit)
    low, high = (number(end, digits) for end in gain[1:])
    difference = f"a difference of {low} to {high}{unit}"
    if _negligible(gain, margin):
        return f"{a} is level with {b} ({difference})"
    return f"{a} cannot be told from {b} ({difference})"


def standings(baseline: str, gains: dict[str, Estimate]) -> str:
    """Such as "above DQN's in Experiment 1 (by 0.40), and level with it in Experiment 2"."""
    groups: dict[str, list[str]] = {
        "above": [],
        "below": [],
        "level with": [],
        "indistinguishable from": [],
    }
    for experiment, gain in gains.items():
        if gain.low > 0 or gain.high < 0:
            standing, by = "above" if gain.low > 0 else "below", f" (by {abs(gain.value):.2f})"
        else:
            standing, by = (
                "level with" if _negligible(gain, MARGIN) else "indistinguishable from",
                "",
            )
        groups[standing].append(title_of(experiment) + by)
    clauses: list[str] = []
    for standing, places in groups.items():
        if places:
            whose = "it" if clauses else f"{baseline}'s"
            clauses.append(f"{standing} {whose} in {listed(places)}")
    return listed(clauses)
