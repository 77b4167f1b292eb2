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
TOO_SMALL = "this run is too small to test the claim"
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
        if any(map(isnan, found)):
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
        if self.refuted_below is None:
            return self.needs
        return f"{self.needs}; failing that, contradicted if wholly under {self.refuted_below:g}"


@dataclass(frozen=True)
class Part:
    measure: str
    interval: Callable[[float], Estimate]  # from α
    rule: Rule
    area: Estimate | None = None  # the same comparison by area under the learning curve
    words: Callable[[Estimate], str] | None = None  # what an estimate says: "PER is ahead by 1.5"
    untested: str = ""  # why it gets no verdict, such as runs that the parameters leave out
    unsettled: str = ""  # why it is inconclusive whatever its interval

    def verdict(self, refuting_alpha: float = ALPHA) -> str:
        """It holds by its 95% interval. Failing that, the one at `refuting_alpha` may refute it."""
        if self.untested:
            return NOT_TESTED
        if self.unsettled:
            return INCONCLUSIVE
        if self.rule.judge(self.interval(ALPHA)) == HOLDS:
            return HOLDS
        refuted = self.rule.judge(self.interval(refuting_alpha)) == CONTRADICTED
        return CONTRADICTED if refuted else INCONCLUSIVE

    def finding(self) -> str:
        """A clause in plain words."""
        found, reason = self.interval(ALPHA), self.untested or self.unsettled
        if isnan(found.value):
            return f"{self.measure}: {reason or 'undefined'}"
        if self.words:
            said = self.words(found)
        else:
            said = (
                f"{self.measure} is {found.value:.3g} (from {found.low:.3g} to {found.high:.3g}), "
                f"where the claim needs {self.rule.needs}"
            )
        return f"{said}, but {reason}" if reason else said


def combine(verdicts: list[str]) -> str:
    """A claim's verdict from its parts': it holds if all do, and is contradicted if one is."""
    order = CONTRADICTED, NOT_TESTED, INCONCLUSIVE, HOLDS
    return min(verdicts, key=order.index, default=NOT_TESTED)


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:].removesuffix('.')}."


@dataclass
class Claim:
    """Its verdict is computed from those shown for its parts, so that the two never disagree.

    That all of m parts hold needs no correction. That one of them fails has m chances, so a
    `corrected` claim's parts are contradicted only at the level 5%/m.
    """

    id: str
    statement: str
    paper_value: str
    parts: list[Part]
    evidence: list[str]  # files, relative to reports/
    corrected: bool = False
    notes: list[str] = field(default_factory=list)
    finding: str = ""  # one sentence: what we found, and why that verdict. By default, a part's
    scale: str = ""  # of the runs behind it
    unsettled: str = ""  # why it and its parts are inconclusive whatever the intervals
    untested: str = ""  # why it and its parts are not tested
    beside: dict[str, Any] = field(default_factory=dict)  # copied into its record

    @property
    def refuting_alpha(self) -> float:
        return ALPHA / len(self.parts) if self.corrected and self.parts else ALPHA

    @property
    def _imposed(self) -> str:
        return NOT_TESTED if self.untested else INCONCLUSIVE if self.unsettled else ""

    @property
    def part_verdicts(self) -> list[str]:
        return [self._imposed or part.verdict(self.refuting_alpha) for part in self.parts]

    @property
    def verdict(self) -> str:
        return self._imposed or combine(self.part_verdicts)

    def _because(self, part: Part, verdict: str) -> str:
        """Why the part has its verdict, in words that agree with the rule shown beside it."""
        if reason := self.untested or self.unsettled or part.untested or part.unsettled:
            return reason
        if isnan(part.interval(ALPHA).value):
            return "it is undefined"
        if verdict == HOLDS:
            return f"the whole interval is {part.rule.needs}"
        if verdict == CONTRADICTED and part.rule.refuted_below is None:
            return "the whole interval is outside what it needs"
        if verdict == CONTRADICTED:
            return f"it does not hold, and the whole interval is under {part.rule.refuted_below:g}"
        if part.verdict() == CONTRADICTED:
            return (
                f"the wider interval that a claim of {len(self.parts)} parts needs leaves it open"
            )
        return "the interval leaves it open"

    def _correction_notes(self) -> list[str]:
        """One for each part whose 95% interval, which is the one shown, would contradict it."""
        return [
            f"The 95% interval of “{part.measure}” would contradict it, but not the "
            f"{1 - self.refuting_alpha:.2%} interval that a claim of {len(self.parts)} parts needs."
            for part, verdict in zip(self.parts, self.part_verdicts, strict=True)
            if not self._imposed and verdict == INCONCLUSIVE and part.verdict() == CONTRADICTED
        ]

    def record(self, paper: str, tested: bool) -> dict[str, Any]:
        """The entry in claims.json. Its headline value is the first part that decides it."""
        parts: list[dict[str, Any]] = [
            {
                "measure": part.measure,
                **part.interval(ALPHA)._asdict(),
                "rule": str(part.rule),
                "verdict": verdict if tested else NOT_TESTED,
                "area": part.area,
                "finding": part.finding(),
                "because": self._because(part, verdict) if tested else TOO_SMALL,
            }
            for part, verdict in zip(self.parts, self.part_verdicts, strict=True)
        ]
        # Under an imposed verdict, that is the part which would have decided it.
        own = [part.verdict(self.refuting_alpha) for part in self.parts]
        absent: dict[str, Any] = {"measure": None, "value": nan}
        lead = parts[own.index(combine(own))] if parts else absent
        clause = self.untested or self.unsettled or lead.get("finding", "nothing run bears on it")
        finding = self.finding or sentence(clause)
        return {
            "id": self.id,
            "paper": paper,
            "statement": self.statement,
            "paper_value": self.paper_value,
            "measure": lead["measure"],
            "our_value": lead["value"],
            "interval": None if isnan(lead["value"]) else [lead["low"], lead["high"]],
            "scale": self.scale,
            "verdict": self.verdict if tested else NOT_TESTED,
            "finding": finding if tested else sentence(TOO_SMALL),
            "evidence": self.evidence,
            "parts": parts,
            "notes": [*self.notes, *self._correction_notes()] if tested else [],
            "beside": self.beside,
        }
