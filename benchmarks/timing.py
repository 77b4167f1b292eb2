"""Timing two ways to do the same work, in turn, so that both meet the same load."""

import resource
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: list[float]  # seconds
    baseline: str = ""
    theirs: list[float] | None = None
    note: str = ""

    def cells(self) -> list[str]:
        ours = f"{median(self.ours):.3g} s"
        if not self.theirs:
            spread = f" ({min(self.ours):.3g} to {max(self.ours):.3g})" * (len(self.ours) > 1)
            return [self.work, ours + spread, self.baseline, "", self.note]
        ratios = [b / a for a, b in zip(self.ours, self.theirs, strict=True)]
        spread = f" ({min(ratios):.1f} to {max(ratios):.1f})" * (len(ratios) > 1)
        baseline = f"{self.baseline}: {median(self.theirs):.3g} s"
        return [self.work, ours, baseline, f"{median(ratios):.1f}×{spread}", self.note]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(
    work: str,
    ours: Callable[[], object],
    baseline: str,
    theirs: Callable[[], object],
    repeats: int = 3,
) -> Row:
    """Only ours is warmed up: the median leaves out the baseline's first call."""
    ours()
    pairs = [(seconds(ours), seconds(theirs)) for _ in range(repeats)]
    return Row(work, [a for a, _ in pairs], baseline, [b for _, b in pairs])


def _cpu() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and of those that `work` starts, added over the cores."""
    began = _cpu()
    work()
    return _cpu() - began
