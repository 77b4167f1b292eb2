"""The replay study's parameters, and the runs that they call for."""

from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import Field, ValidationError, model_validator

from rlclaims.envs.grid import Grid
from rlclaims.schema import Count, Name, Params, Positive, Seed, Share, Size

Algorithm = Literal["dqn", "per", "cer_nocontrast", "cer"]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)


class Experiment(Params):
    grid: Grid
    epsilon_decay: Share = Field(description="ε starts at 1 and is multiplied by this an episode.")
    episodes: Annotated[Count, Field(ge=2, le=1_000_000, description="Training episodes.")]


class Learning(Params):
    """The defaults are the paper's, under our `literal` reading."""

    hidden: tuple[Size, ...] = Field((32, 8), min_length=1, description="Hidden layers.")
    leak: Share = Field(0, description="The ReLU's slope below zero.")
    learning_rate: Positive = Field(0.01, description="Adam's step size.")
    gamma: Share = Field(0.99, description="Discount.")
    discount_terminal: bool = Field(False, description="Discount the terminal reward too.")
    capacity: Count = Field(2**16, description="Samples in each buffer.")
    batch: Annotated[Count, Field(le=2**22)] = Field(2**12, description="Samples an update.")
    updates: Size = Field(1, description="Updates an episode.")
    length: Annotated[Positive, Field(le=100)] = Field(1, description="Multiplies the episodes.")
    alpha: Share = Field(0.6, description="PER's α.")
    beta: Share = Field(0.4, description="PER's β at the start; it rises linearly to 1.")
    delta: Share = Field(0.99, description="CER's δ: the share of the largest move that counts.")
    psi: Annotated[Positive, Field(le=50)] = Field(10, description="CER's percentile ψ.")
    contrast: Literal["recent", "random"] = Field("recent", description="Which contrast CER picks.")
    moves: Literal["euclidean", "waypoints", "noise"] = Field(
        "euclidean", description="CER's Δ: the 2-norm, flag-setting moves only, or random noise."
    )


_READ_ONLY_BY = {
    "alpha": {"per"},
    "beta": {"per"},
    "delta": {"cer", "cer_nocontrast"},
    "psi": {"cer", "cer_nocontrast"},
    "moves": {"cer", "cer_nocontrast"},
    "contrast": {"cer"},
}


class Reading(Params):
    seeds: Annotated[Count, Field(ge=2, le=10_000, description="Runs of each algorithm.")]
    first_seed: Seed = Field(0, description="Seeds count up from here.")
    algorithms: tuple[Algorithm, ...] = Field(min_length=1, description="Which to run.")
    changes: dict[str, Any] = Field({}, description="Keys of `learning` that differ.")
    exploratory: bool = Field(False, description="It was chosen after results had been seen.")


class Arm(NamedTuple):
    """One algorithm under one reading."""

    reading: str
    algorithm: Algorithm
    learning: Learning
    seeds: range


class TrainCer(Params):
    learning: Learning
    readings: dict[Name, Reading] = Field(description="Ways to read the paper, by name.")
    experiments: dict[Name, Experiment] = Field(min_length=1, description="The grids, by name.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        literal = self.readings.get("literal")
        if literal is None or literal.changes:
            raise ValueError("readings must include `literal`, with no changes")
        for name, reading in self.readings.items():
            try:
                Learning(**reading.changes)
            except ValidationError as error:
                problem = error.errors()[0]
                raise ValueError(
                    f"readings.{name}.changes.{problem['loc'][0]}: {problem['msg']}. "
                    f"The keys are {', '.join(Learning.model_fields)}"
                ) from None
        return self

    @property
    def arms(self) -> list[Arm]:
        """A setting that an algorithm never reads is left at its default, so equal runs look it."""
        arms = []
        for name, reading in self.readings.items():
            settings = self.learning.model_dump() | reading.changes
            seeds = range(reading.first_seed, reading.first_seed + reading.seeds)
            for algorithm in dict.fromkeys(reading.algorithms):
                read = {
                    k: v
                    for k, v in settings.items()
                    if algorithm in _READ_ONLY_BY.get(k, ALGORITHMS)
                }
                arms.append(Arm(name, algorithm, Learning(**read), seeds))
        return arms
