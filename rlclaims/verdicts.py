"""A claim, its parts, and how intervals become a verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf, isnan, nan
from typing import Any

from rlclaims.errors import UserError
from rlclaims.stats import Estimate

HOLDS, CONTRADICTED, INCONCLUSIVE, NOT_TESTED = (
    "holds",
    "contradicted",
    "inconclusive",
    "not tested",
)
ALPHA = 0.05
UNDEFINED = Estimate(nan, nan, nan)


def look_up(found: Mapping[str, Estimate], name: str) -> Estimate:
    """An estimate that was computed and is undefined is inconclusive. A missing one is an error."""
    if name not in found:
        raise UserError(
            f"A claim needs the estimate `{name}`, which the results lack. If they are from other "
            "code or parameters, `rlclaims run` brings them up to date."
        )
    return found[name]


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

    @property
    def needs(self) -> str:
        above, below = ("at least", "at most") if self.inclusive else ("above", "under")
        sides = [
            f"{word} {n:g}" for word, n in ((above, self.low), (below, self.high)) if abs(n) < inf
        ]
        return " and ".join(sides)

    def __str__(self) -> str:
        refuted = (
            "" if self.refuted_below is None else f"; contradicted under {self.refuted_below:g}"
        )
        return self.needs + refuted


@dataclass(frozen=True)
class Part:
    measure: str
    interval: Callable[[float], Estimate]  # from α
    rule: Rule
    area: Estimate | None = None  # the same comparison by area under the learning curve
    words: Callable[[Estimate], str] | None = None  # what an estimate says: "PER is ahead by 1.5"
    untested: str = ""  # why it gets no verdict, such as runs that the parameters leave out

    def verdict(self, alpha: float = ALPHA) -> str:
        return NOT_TESTED if self.untested else self.rule.judge(self.interval(alpha))

    def finding(self) -> str:
        """A clause in plain words."""
        found = self.interval(ALPHA)
        if isnan(found.value):
            return f"{self.measure}: {self.untested or 'undefined'}"
        if self.words:
            return self.words(found)
        return (
            f"{self.measure} is {found.value:.3g} (from {found.low:.3g} to {found.high:.3g}), "
            f"where the claim needs {self.rule.needs}"
        )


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
    if NOT_TESTED in verdicts[0]:
        return NOT_TESTED
    return HOLDS if all(v.count(HOLDS) > step for step, v in enumerate(verdicts)) else INCONCLUSIVE


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


@dataclass
class Claim:
    id: str
    statement: str
    paper_value: str
    parts: list[Part]
    evidence: list[str]  # files, relative to reports/
    holm: bool = False
    notes: list[str] = field(default_factory=list)
    finding: str = ""  # one sentence: what we found, and why that verdict. By default, a part's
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
                "finding": part.finding(),
            }
            for part in self.parts
        ]
        strictest = ALPHA / len(parts) if self.holm and parts else ALPHA
        ranked = sorted(
            zip(self.parts, parts, strict=True),
            key=lambda p: (p[0].verdict(strictest) != self.verdict, p[1]["verdict"] == HOLDS),
        )
        lead: dict[str, Any] = ranked[0][1] if ranked else {"measure": None, "value": nan}
        finding = self.finding or sentence(lead.get("finding", "nothing was run that bears on it"))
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
            "finding": finding if tested else "This run is too small to test the claim.",
            "evidence": self.evidence,
            "parts": parts,
            "notes": notes,
        }
