"""A waypoint grid (Khadilkar and Meisheri, section II-B and Table I)."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rlclaims.schema import Count, Params, Real

STEP_REWARD = -0.01
DIRECT_REWARD = 1.0
UP, DOWN, LEFT, RIGHT = range(4)


class Grid(Params):
    size: Annotated[Count, Field(ge=3, le=256, description="Cells on a side.")]
    only_w1: Real = Field(description="Terminal reward after visiting W1 (top left) alone.")
    only_w2: Real | None = Field(None, description="The same for W2 (bottom right), if any.")
    both: Real | None = Field(None, description="Terminal reward after visiting both.")
    timeout: Annotated[Count, Field(le=100_000, description="Steps an episode at most.")]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (self.only_w2 is None) != (self.both is None):
            raise ValueError("give only_w2 and both together, or neither")
        if self.timeout < 2 * (self.size - 1):
            raise ValueError(f"timeout must be at least {2 * (self.size - 1)} to reach the goal")
        return self

    @property
    def prizes(self) -> list[float]:
        """The terminal reward, indexed by the flags of the waypoints visited (W1 is bit 0)."""
        return [p for p in (DIRECT_REWARD, self.only_w1, self.only_w2, self.both) if p is not None]

    @property
    def states(self) -> int:
        return self.size**2 * len(self.prizes)

    @property
    def best_return(self) -> float:
        steps = [sides * (self.size - 1) for sides in (2, 2, 2, 4)]
        routes = zip(self.prizes, steps, strict=False)
        return max(prize + STEP_REWARD * n for prize, n in routes if n <= self.timeout)

    def state(self, x: int, y: int, flags: int = 0) -> int:
        return (flags * self.size + y) * self.size + x


PAPER_GRIDS = {
    1: Grid(size=8, only_w1=10, timeout=100),
    2: Grid(size=8, only_w1=2, only_w2=2, both=10, timeout=160),
    3: Grid(size=12, only_w1=10, timeout=240),
    4: Grid(size=8, only_w1=-1, only_w2=-1, both=10, timeout=160),
}
