"""The replay study's runs through the Lightning module, beside textbook PyTorch."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from joblib import Parallel, delayed

from benchmarks.timing import Row, seconds
from lightning_modules.dqn import train_seeds
from rlclaims.envs.grid import Grid
from rlclaims.studies.cer.params import ALGORITHMS, Experiment, Learning
from tests.plain import replay as plain
from tests.profiles import sections

SEEDS = 10


def _row(work: str, experiments: list[Experiment]) -> Row:
    """The baseline runs one seed of each cell at full length, and its time is multiplied by ten."""
    cells, pool = list(product(experiments, ALGORITHMS)), Parallel(n_jobs=-1, batch_size=1)

    def ours(first: int) -> None:
        pool(delayed(train_seeds)(*c, Learning(), range(first, first + SEEDS)) for c in cells)

    pool(delayed(train_seeds)(*cell, Learning(), range(1)) for cell in cells)  # starts the workers
    times = [seconds(partial(ours, first)) for first in (7010, 7020)]
    theirs = seconds(lambda: pool(delayed(plain.train)(*cell, 7000) for cell in cells))
    return Row(work, times, "textbook PyTorch", [SEEDS * theirs] * 2, "baseline: 1 seed × 10")


def run() -> Iterator[Row]:
    paper = sections("cpu")["train_cer"].experiments.values()
    yield _row("The replay paper's 160 runs", sorted(paper, key=lambda e: -e.episodes))
    large = Experiment(
        grid=Grid(size=20, only_w1=10, timeout=600), epsilon_decay=0.995, episodes=600
    )
    yield _row("40 runs on a 20×20 grid", [large])
