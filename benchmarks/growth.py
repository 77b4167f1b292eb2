"""The calls for a user's own model, rule and runs, each small and at ten times the size."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.timing import Row, cpu_seconds
from rlclaims import stats
from rlclaims.codes import audit, gradcam
from rlclaims.envs.grid import Grid
from rlclaims.iris import published_tokenizer
from rlclaims.studies.cer import own_rule
from rlclaims.studies.cer.params import Experiment, Learning
from tests.samples import random_play, untrained_tokenizer

RNG = np.random.default_rng(7)


def _row(name: str, unit: str, size: int, work: Callable[[int], object]) -> Row:
    once, more = (cpu_seconds(partial(work, times * size)) for times in (1, 10))
    return Row(f"{name}, {10 * size:,} {unit}", [more], f"10 × {once:.3g} s", [10 * once])


def _rule(episodes: int) -> None:
    grid = Grid(size=10, only_w1=5, timeout=200)
    experiment = Experiment(grid=grid, epsilon_decay=0.99, episodes=episodes)
    own_rule.train(experiment, "rlclaims.replay:ContrastiveReplay", Learning(), Path(), 7)


def run() -> Iterator[Row]:
    published, own = published_tokenizer(), {"mine": untrained_tokenizer(codes=1024)}
    frames = torch.from_numpy(RNG.permutation(random_play()[0]))
    yield _row("`audit`", "episodes", 20, partial(audit, own))
    yield _row("The published `encode`", "frames", 50, lambda n: published.encode(frames[:n]))
    yield _row(
        "`gradcam` at its decoder's input",
        "frames",
        5,
        lambda n: gradcam(published, frames[:n], "decoder", "input"),
    )
    _rule(2)  # compiles it
    yield _row("A user's replay rule", "episodes", 2000, _rule)
    for measure in stats.difference, stats.probability_of_improvement:
        name = f"`{measure.__name__}`"
        yield _row(name, "seeds", 10_000, lambda n, measure=measure: measure(*RNG.random((2, n))))
