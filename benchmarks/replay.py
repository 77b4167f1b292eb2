"""The replay study beside textbook PyTorch: its kernels, a user's rule, and its whole stage.

Times are of CPU, with the two sides in turn, so that a busy machine slows both alike. The baseline
trains one seed of each experiment and algorithm at full length, and its time is scaled up.
"""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from joblib import cpu_count
from ruamel.yaml import YAML

from benchmarks.timing import Row, cpu_seconds
from lightning_modules.dqn import train_seeds
from rlclaims.envs.grid import Grid
from rlclaims.studies.cer import dqn, own_rule
from rlclaims.studies.cer.params import ALGORITHMS, PAPER_EXPERIMENTS, Experiment, Learning
from tests.docs import blocks
from tests.plain import replay as plain

SEEDS, STAGE_SEEDS = range(7000, 7010), 100
BASELINE = "textbook PyTorch"
LARGE = Experiment(grid=Grid(size=20, only_w1=10, timeout=600), epsilon_decay=0.995, episodes=600)
WARM_UP = LARGE.model_copy(update={"episodes": 2})
RULES = {
    "myrules:HighReturn": "dqn",  # the manual's
    "rlclaims.replay:UniformReplay": "dqn",
    "rlclaims.replay:PrioritizedReplay": "per",
    "rlclaims.replay:ContrastiveReplay": "cer",
}


def _cpu(work: Callable[..., object], *arguments: object) -> float:
    return cpu_seconds(partial(work, *arguments))


def _in_turn(experiments: list[Experiment]) -> tuple[Counter[str], Counter[str]]:
    """Each algorithm's seconds a seed: ours through the Lightning module, and the baseline's."""
    ours, theirs = Counter(), Counter()
    for experiment, algorithm in product(experiments, ALGORITHMS):
        train = partial(dqn.train, experiment, algorithm, Learning())
        ours[algorithm] += _cpu(train_seeds, train, SEEDS) / len(SEEDS)
        theirs[algorithm] += _cpu(plain.train, experiment, algorithm, SEEDS[0])
    return ours, theirs


def _row(work: str, ours: float, theirs: float, seeds: int, note: str = "CPU time") -> Row:
    return Row(work, [ours], BASELINE, [seeds * theirs], f"{note}; baseline: 1 seed × {seeds}")


def _rules(folder: Path, theirs: Counter[str]) -> Iterator[Row]:
    (folder / "myrules.py").write_text(blocks("docs/own-rule.md", "python")[0])
    for rule, like in RULES.items():
        own_rule.train(WARM_UP, rule, Learning(), folder, 0)
        ours = sum(
            _cpu(own_rule.train, experiment, rule, Learning(), folder, SEEDS[0])
            for experiment in PAPER_EXPERIMENTS.values()
        )
        yield _row(f"`{rule}` as a user's rule, 4 runs", ours, theirs[like], 1)


def _stage(folder: Path, theirs: float) -> Iterator[Row]:
    def rlclaims(*arguments: str, cwd: Path | None = None) -> None:
        program = Path(sys.executable).with_name("rlclaims")
        subprocess.run([program, *arguments], cwd=cwd, check=True, stdout=subprocess.DEVNULL)

    rlclaims("init", str(folder))
    params = (yaml := YAML()).load(folder / "params.yaml")
    literal = {"first_seed": SEEDS[0], "seeds": STAGE_SEEDS, "algorithms": list(ALGORITHMS)}
    params["train_cer"]["readings"] = {"literal": literal}
    yaml.dump(params, folder / "params.yaml")
    began = time.perf_counter()
    cpu = cpu_seconds(lambda: rlclaims("run", "train_cer", cwd=folder))
    wall = time.perf_counter() - began
    work = f"`rlclaims run train_cer`, {STAGE_SEEDS} seeds, start-up included"
    yield _row(work, cpu, theirs, STAGE_SEEDS)
    note = f"wall time × {cpu_count()} cores, which means something only on an idle machine"
    yield _row("The same", wall * cpu_count(), theirs, STAGE_SEEDS, note)


def run() -> Iterator[Row]:
    torch.set_num_threads(1)
    train_seeds(partial(dqn.train, WARM_UP, "cer", Learning()), range(1))
    plain.train(WARM_UP, "cer", 0)
    count, (ours, theirs) = len(SEEDS), _in_turn(list(PAPER_EXPERIMENTS.values()))
    yield _row("The replay paper's 160 runs", count * ours.total(), theirs.total(), count)
    for algorithm in ALGORITHMS:
        yield _row(f"Of those, `{algorithm}`", count * ours[algorithm], theirs[algorithm], count)
    with TemporaryDirectory() as folder:
        yield from _rules(Path(folder), theirs)
        yield from _stage(Path(folder, "workspace"), theirs.total())
    ours, theirs = _in_turn([LARGE])
    yield _row("40 runs on a 20×20 grid", count * ours.total(), theirs.total(), count)
