"""The replay study's parameters, and the runs that they call for."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from rlclaims.envs.grid import PAPER_GRIDS, Grid
from rlclaims.schema import Count, Name, Params, Positive, Seed, Share, Size

ALGORITHMS = "dqn", "per", "cer_nocontrast", "cer"  # the paper's; any other is a user's rule
RULES = "own-rules"  # no experiment can have this name
PROBED = "dqn", "cer"  # the algorithms of Experiment 5


def _known(algorithm: str) -> str:
    module, _, name = algorithm.partition(":")
    if algorithm not in ALGORITHMS and not all(map(str.isidentifier, [*module.split("."), name])):
        raise ValueError(
            f"`{algorithm}` is not one of {', '.join(ALGORITHMS)}, nor a rule as MODULE:CLASS"
        )
    return algorithm


Algorithm = Annotated[str, AfterValidator(_known)]


class Experiment(Params):
    grid: Grid
    epsilon_decay: Share = Field(description="ε starts at 1 and is multiplied by this an episode.")
    episodes: Annotated[Count, Field(ge=2, le=1_000_000, description="Training episodes.")]

    def under(self, learning: "Learning") -> "Experiment":
        """With the changes that a reading makes to it."""
        timeout = {"timeout": learning.timeout or self.grid.timeout}
        decay = self.epsilon_decay if learning.epsilon_decay is None else learning.epsilon_decay
        return Experiment(
            grid=Grid(**self.grid.model_dump() | timeout),
            epsilon_decay=decay,
            episodes=max(round(self.episodes * learning.length), 2),
        )


PAPER_SEEDS = 10
PAPER_EXPERIMENTS = {
    f"exp{n}": Experiment(grid=PAPER_GRIDS[n], epsilon_decay=decay, episodes=episodes)
    for n, decay, episodes in (
        (1, 0.995, 1000),
        (2, 0.995, 1000),
        (3, 0.999, 5000),
        (4, 0.999, 5000),
    )
}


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
    targets: Literal["monte_carlo", "one_step"] = Field(
        "monte_carlo", description="What is learnt: the return, or Q-learning's one-step target."
    )
    initial_weights: Literal["pytorch", "glorot"] = Field(
        "pytorch", description="PyTorch's default, or Keras's: Glorot-uniform with zero biases."
    )
    warm_up: bool = Field(False, description="No update until the buffer holds a whole batch.")
    minibatch: Size | None = Field(None, description="Learn a batch in steps of this many samples.")
    timeout: Count | None = Field(None, description="Replaces each experiment's timeout.")
    epsilon_decay: Share | None = Field(None, description="Replaces each experiment's decay.")

    @property
    def first_update(self) -> int:
        """The samples that the buffer holds when learning starts."""
        return min(self.batch, self.capacity) if self.warm_up else 1


_READ_ONLY_BY = {
    "alpha": {"per"},
    "beta": {"per"},
    "delta": {"cer", "cer_nocontrast"},
    "psi": {"cer", "cer_nocontrast"},
    "moves": {"cer", "cer_nocontrast"},
    "contrast": {"cer"},
}


def _as_read_by(algorithm: str, learning: Learning) -> Learning:
    """A setting that an algorithm never reads is left at its default, so equal runs look it."""
    settings = learning.model_dump().items()
    return Learning(**{k: v for k, v in settings if algorithm in _READ_ONLY_BY.get(k, {algorithm})})


class Reading(Params):
    seeds: Annotated[Count, Field(ge=2, le=10_000, description="Runs of each algorithm.")]
    first_seed: Seed = Field(0, description="Seeds count up from here.")
    algorithms: tuple[Algorithm, ...] = Field(
        min_length=1,
        description="Any of `dqn`, `per`, `cer_nocontrast`, `cer` and your own `MODULE:CLASS`.",
    )
    changes: dict[str, Any] = Field({}, description="Keys of `learning` that differ.")
    experiments: tuple[Name, ...] | None = Field(None, description="Run it in these alone.")
    exploratory: bool = Field(False, description="It was chosen after results had been seen.")


class Arm(NamedTuple):
    """One algorithm under one reading."""

    reading: str
    algorithm: str
    learning: Learning
    seeds: range
    probed: bool  # its action values are kept, for Experiment 5

    @property
    def is_rule(self) -> bool:
        """It is a user's class, and not one of the paper's algorithms."""
        return self.algorithm not in ALGORITHMS

    def file_key(self, experiment: str) -> tuple[str, str, str]:
        """Names its runs. A user's are apart, since another stage makes them."""
        folder = f"{RULES}/{experiment}" if self.is_rule else experiment
        return folder, self.reading, self.algorithm.replace(":", ".")


class TrainCer(Params):
    learning: Learning
    readings: dict[Name, Reading] = Field(description="Ways to read the paper, by name.")
    experiments: dict[Name, Experiment] = Field(min_length=1, description="The grids, by name.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        literal = self.readings.get("literal")
        if literal is None or literal.changes:
            raise ValueError("readings must include `literal`, with no changes")
        if literal.experiments is not None:
            raise ValueError("readings.literal runs in every experiment, so it lists none")
        for name, reading in self.readings.items():
            try:
                learning = self.learning_under(name)
            except ValidationError as error:
                problem = error.errors()[0]
                raise ValueError(
                    f"readings.{name}.changes.{problem['loc'][0]}: {problem['msg']}. "
                    f"The keys are {', '.join(Learning.model_fields)}"
                ) from None
            if unknown := set(reading.experiments or ()) - {*self.experiments, *PAPER_EXPERIMENTS}:
                raise ValueError(
                    f"readings.{name}.experiments: there is no `{min(unknown)}`. "
                    f"The experiments are {', '.join(self.experiments)}"
                )
            for key in self.experiments_of(name):
                try:
                    self.experiments[key].under(learning)
                except ValidationError as error:
                    problem = error.errors()[0]
                    raise ValueError(
                        f"readings.{name} does not fit {key}: "
                        f"{''.join(map('{}: '.format, problem['loc']))}{problem['msg']}"
                    ) from None
        return self

    def learning_under(self, reading: str) -> Learning:
        return Learning(**self.learning.model_dump() | self.readings[reading].changes)

    def experiments_of(self, reading: str) -> list[str]:
        chosen = self.readings[reading].experiments
        return [name for name in self.experiments if chosen is None or name in chosen]

    @property
    def arms(self) -> list[Arm]:
        arms = []
        for name, reading in self.readings.items():
            seeds = range(reading.first_seed, reading.first_seed + reading.seeds)
            for algorithm in dict.fromkeys(reading.algorithms):
                learning = _as_read_by(algorithm, self.learning_under(name))
                literal = learning == _as_read_by(algorithm, self.learning)
                arms.append(Arm(name, algorithm, learning, seeds, literal and algorithm in PROBED))
        return arms

    def arms_in(self, experiment: str) -> list[Arm]:
        return [arm for arm in self.arms if experiment in self.experiments_of(arm.reading)]

    @property
    def rules(self) -> list[str]:
        """The user's, each as MODULE:CLASS."""
        return list(dict.fromkeys(arm.algorithm for arm in self.arms if arm.is_rule))

    @property
    def rule_modules(self) -> list[str]:
        return list(dict.fromkeys(rule.partition(":")[0] for rule in self.rules))
