"""A claim, its parts, and how intervals become a verdict."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf, isnan, nan
from typing import Any

from rlclaims.stats import Estimate

HOLDS, CONTRADICTED, INCONCLUSIVE, NOT_TESTED = (
    "holds",
    "contradicted",
    "inconclusive",
    "not tested",
)
ALPHA = 0.05
UNDEFINED = Estimate(nan, nan, nan)


@dataclass(frozen=True)
class Rule:
    """Holds if the interval is wholly inside the range, and is contradicted if wholly outside.

    Where `refuted_below` is given, it is contradicted instead by an interval wholly below that.
    """

    low: float = -inf
    high: float = inf
    inclusive: bool = False
    refuted_below: float | None = None

    def _precedes(self, a: float, b: float) -> bool:
        return a <= b if self.inclusive else a < b

    def judge(self, found: Estimate) -> str:
        if isnan(found.value):
            return INCONCLUSIVE
        if self._precedes(self.low, found.low) and self._precedes(found.high, self.high):
            return HOLDS
        if self.refuted_below is not None:
            return CONTRADICTED if found.high < self.refuted_below else INCONCLUSIVE
        overlaps = self._precedes(self.low, found.high) and self._precedes(found.low, self.high)
        return INCONCLUSIVE if overlaps else CONTRADICTED

    def __str__(self) -> str:
        above, below = ("at least", "at most") if self.inclusive else ("above", "under")
        sides = [
            f"{word} {n:g}" for word, n in ((above, self.low), (below, self.high)) if abs(n) < inf
        ]
        refuted = (
            "" if self.refuted_below is None else f"; contradicted under {self.refuted_below:g}"
        )
        return " and ".join(sides) + refuted


@dataclass(frozen=True)
class Part:
    measure: str
    interval: Callable[[float], Estimate]  # from α
    rule: Rule
    area: Estimate | None = None  # the same comparison by area under the learning curve

    def verdict(self, alpha: float = ALPHA) -> str:
        return self.rule.judge(self.interval(alpha))


def combine(parts: list[Part], holm: bool) -> str:
    """Holds if all parts do, and is contradicted if one is.

    Holm's steps are on intervals: of m parts, one must pass at α/m, two at α/(m − 1), and so on.
    """
    if not parts:
        return NOT_TESTED
    levels = [ALPHA / n if holm else ALPHA for n in range(len(parts), 0, -1)]
    verdicts = [[part.verdict(level) for part in parts] for level in levels]
    if CONTRADICTED in verdicts[0]:
        return CONTRADICTED
    return HOLDS if all(v.count(HOLDS) > step for step, v in enumerate(verdicts)) else INCONCLUSIVE


@dataclass
class Claim:
    id: str
    statement: str
    paper_value: str
    parts: list[Part]
    evidence: list[str]  # files, relative to reports/
    holm: bool = False
    notes: list[str] = field(default_factory=list)
    verdict: str = field(init=False)

    def __post_init__(self) -> None:
        self.verdict = combine(self.parts, self.holm)

    def record(self, paper: str, scale: str, tested: bool) -> dict[str, Any]:
        """The entry in claims.json. Its headline value is the first part that decides it."""
        parts: list[dict[str, Any]] = [
            {
                "measure": part.measure,
                **part.interval(ALPHA)._asdict(),
                "rule": str(part.rule),
                "verdict": part.verdict() if tested else NOT_TESTED,
                "area": part.area,
            }
            for part in self.parts
        ]
        strictest = ALPHA / len(parts) if self.holm and parts else ALPHA
        ranked = sorted(
            zip(self.parts, parts, strict=True),
            key=lambda p: (p[0].verdict(strictest) != self.verdict, p[1]["verdict"] == HOLDS),
        )
        lead: dict[str, Any] = ranked[0][1] if ranked else {"measure": None, "value": nan}
        notes = list(self.notes) if tested else []
        if tested and self.verdict != combine(self.parts, False) and self.holm:
            notes.append("The 95% intervals would decide this, but not after Holm's correction.")
        return {
            "id": self.id,
            "paper": paper,
            "statement": self.statement,
            "paper_value": self.paper_value,
            "measure": lead["measure"],
            "our_value": lead["value"],
            "interval": None if isnan(lead["value"]) else [lead["low"], lead["high"]],
            "scale": scale,
            "verdict": self.verdict if tested else NOT_TESTED,
            "evidence": self.evidence,
            "parts": parts,
            "notes": notes,
        }
