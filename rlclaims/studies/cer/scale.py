"""How large the replay study is: in the words that go beside its results, and in what it costs."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from rlclaims.studies.cer.names import LITERAL
from rlclaims.studies.cer.params import (
    PAPER_EXPERIMENTS,
    PAPER_SEEDS,
    Arm,
    Experiment,
    Learning,
    TrainCer,
)

PAPER, CHANGED = "at the paper's scale", "at a reduced or changed scale"

# Core-seconds, fitted on the machine of docs/benchmarks.md.
STAGE_SECONDS = 25.0  # starting a stage and its workers
STEP_SECONDS = 6e-8  # playing and storing a step
SAMPLE_SECONDS = {"per": 1.5e-8, "rule": 3e-8, "other": 2.5e-9}  # drawing a batch's sample
PRODUCT_SECONDS = 8e-11  # a weight applied to a state, forward and back
ADAM_SECONDS = 3e-9  # a weight's update
TIMEOUT_USED = 0.4  # of the timeout, by a typical episode

# Bytes.
EPISODE_STORED, PROBES_STORED = 1.5, 15.0  # compressed
EPISODE_HELD, PROBES_HELD = 5, 16
COPIES_STORED = 2  # the runs, and DVC's cache or the shards that they are made from
COPIES_HELD = 3  # an arm's shards, their concatenation, and the analysis's working copy
WEIGHT_HELD, UNIT_HELD = 48, 8  # with its gradient, moments and first draw; in each state
SLOT_HELD, SAMPLE_HELD = 44, 48  # of the buffers' capacity; of a batch
PROCESS_HELD = 1.1e9  # PyTorch, Lightning and numba
FLOAT = 4


def scale_of(params: TrainCer, reading: str, experiments: Iterable[str], **expected: Any) -> str:
    """Of a reading's runs in these experiments. `expected` is what that reading should change."""
    same = params.learning_under(reading) == Learning(**expected) and all(
        params.experiments.get(name) == PAPER_EXPERIMENTS[name] for name in experiments
    )
    seeds = params.readings[reading].seeds
    return f"{PAPER if same and seeds >= PAPER_SEEDS else CHANGED}, on {seeds:,} seeds"


def scale(params: TrainCer) -> str:
    """Of the whole study."""
    said = scale_of(params, LITERAL, PAPER_EXPERIMENTS)
    others = sorted({r.seeds for name, r in params.readings.items() if name != LITERAL})
    if others in ([], [params.readings[LITERAL].seeds]):
        return said
    span = " to ".join(f"{seeds:,}" for seeds in dict.fromkeys([others[0], others[-1]]))
    return f"{said} ({span} in other readings)"


def ran(params: TrainCer) -> str:
    seeds, count = params.readings[LITERAL].seeds, len(params.experiments)
    same = scale_of(params, LITERAL, PAPER_EXPERIMENTS).startswith(PAPER)
    how = "at the paper's sizes" if same else "with changed or reduced settings"
    return (
        f"We ran {count} grid worlds {how}, with {seeds:,} seeds (the paper has {PAPER_SEEDS}). "
        "Details that it leaves open, such as the number of episodes, are our choice."
    )


def _run_cost(experiment: Experiment, arm: Arm) -> tuple[float, float, float]:
    """One seed's core-seconds and bytes of disk, and the bytes that the arm needs at its peak."""
    how, grid, episodes = arm.learning, experiment.grid, experiment.episodes
    sizes = [2 + len(grid.prizes) // 2, *how.hidden, 4]
    weights = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
    steps, columns = (how.batch / how.minibatch, how.batch) if how.minibatch else (1, 0)
    sample = SAMPLE_SECONDS.get("rule" if arm.is_rule else arm.algorithm, SAMPLE_SECONDS["other"])
    update = sample * how.batch + weights * (
        PRODUCT_SECONDS * (grid.states + columns) + ADAM_SECONDS * steps
    )
    seconds = episodes * (STEP_SECONDS * TIMEOUT_USED * grid.timeout + how.updates * update)
    disk = episodes * (EPISODE_STORED + PROBES_STORED * arm.probed) + FLOAT * weights
    kept = episodes * (EPISODE_HELD + PROBES_HELD * arm.probed) + FLOAT * weights
    training = (
        WEIGHT_HELD * weights
        + UNIT_HELD * sum(sizes) * (grid.states + (how.minibatch or 0))
        + SLOT_HELD * how.capacity
        + SAMPLE_HELD * how.batch
    )
    return seconds, disk, max(training, COPIES_HELD * len(arm.seeds) * kept)


def cost(params: TrainCer) -> tuple[float, float, float]:
    """Roughly: core-seconds, bytes of disk, and bytes of memory in the largest process."""
    seconds, disk, memory = STAGE_SECONDS * (len(params.experiments) + 1), 0.0, 0.0
    for name, experiment in params.experiments.items():
        trained: dict[tuple[str, Learning], set[int]] = {}  # readings share their baselines' runs
        for arm in params.arms_in(name):
            each, stored, held = _run_cost(experiment.under(arm.learning), arm)
            known = trained.setdefault((arm.algorithm, arm.learning), set())
            seconds += each * len(set(arm.seeds) - known)
            known.update(arm.seeds)
            disk += COPIES_STORED * stored * len(arm.seeds)
            memory = max(memory, held)
    return seconds, disk, PROCESS_HELD + memory
