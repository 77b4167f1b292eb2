"""One of the paper's last epochs, whole, through the Lightning module and from a full store."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch

from benchmarks.gpu.setting import NETWORKS, Row, Setting, lpips_for, stored
from lightning_modules.iris import IrisTraining
from rlclaims.envs.crafter import Crafter
from rlclaims.iris.graphs import WARM_UP

# Seconds an update of the authors' code (commit 24326aa) on an H200; see docs/gpu.md.
AUTHORS = {"tokenizer": 0.132, "world_model": 0.124, "actor_critic": 3.072}
TIMES_THE_AUTHORS = 5
WORKERS = 8
FASTEST = "precision=bf16", "captured=true", "compiled=true"


class _Clock(pl.Callback):
    """Fills the store, warms up in a short epoch, and then notes when each part of one begins."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.marks: dict[str, float] = {}

    def mark(self, name: str) -> None:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        self.marks[name] = time.perf_counter()

    def between(self, first: str, second: str) -> float:
        return self.marks[second] - self.marks[first]

    def on_fit_start(self, trainer: pl.Trainer, module: Any) -> None:
        self.whole, store = module.params, module.learner.store
        store.extend(stored(store.envs, store.capacity - 2 * self.whole.collection.steps))
        few = {"updates": WARM_UP + 1}
        module.params = self.whole.model_copy(
            update={name: phase.model_copy(update=few) for name, phase in self.whole.phases.items()}
        )
        self.mark("warm-up")

    def on_train_epoch_start(self, trainer: pl.Trainer, module: Any) -> None:
        self.mark("collection")

    def on_train_batch_start(self, trainer: pl.Trainer, module: Any, batch: Any, _: int) -> None:
        name = batch[0]
        if name != "idle" and len(module.losses.get(name, ())) < 2:
            self.mark(f"{name}, second update" if name in module.losses else name)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: Any) -> None:
        if module.params is not self.whole:
            self.mark("warm")
            self.setting.wait_until_alone()
        self.mark("evaluation")
        trainer.should_stop, module.params = module.params is self.whole, self.whole


def epoch(setting: Setting) -> Iterator[Row]:
    settings = () if setting.tiny else FASTEST
    paper = setting.section("paper", "train_iris", *settings)
    at_once = [f"{name}.start=0" for name in NETWORKS]
    plan = setting.section("paper", "train_iris", *at_once, "evaluation.every=1", *settings)
    clock, workers = _Clock(setting), 1 if setting.tiny else WORKERS
    with tempfile.TemporaryDirectory() as folder:
        training = IrisTraining(plan, Crafter, Path(folder), workers=workers, lpips=lpips_for(plan))
        training.fit(on_epoch=lambda row: clock.mark("end"), callbacks=[clock])
    warm_up = clock.between("warm-up", "warm")
    yield Row("Compiling and capturing, once a run", f"{warm_up:.0f} s")
    collecting, closing = (
        clock.between("collection", "tokenizer"),
        clock.between("evaluation", "end"),
    )
    yield Row(f"Collecting {plan.collection.steps} steps", f"{collecting:.2f} s")
    run = warm_up + collecting * paper.collection.epochs
    run += closing * paper.epochs  # an upper bound: most epochs only save
    for name, following in zip(NETWORKS, [*NETWORKS[1:], "evaluation"], strict=True):
        phase, whole = paper.phases[name], clock.between(name, following)
        each = clock.between(f"{name}, second update", following) / (phase.updates - 1)
        run += whole * (phase.stop - phase.start)
        work = f"An update of the {name}, batch {phase.batch}"
        if name == "actor_critic":
            yield setting.timing(work, each, "s", "under", 0.4)
        else:
            yield Row(work, f"{each:.3f} s")
        if name != "tokenizer":
            filling = whole - each * phase.updates
            yield Row(f"Filling its cache of {plan.real_steps:,} frames", f"{filling:.1f} s")
    yield Row(f"Evaluating on {plan.evaluation.episodes} episodes, and saving", f"{closing:.1f} s")
    theirs = sum(AUTHORS[name] * phase.updates for name, phase in plan.phases.items())
    ours = clock.between("collection", "end")
    yield setting.timing("The whole epoch", ours, "s", "under", round(theirs / TIMES_THE_AUTHORS))
    if not setting.tiny:
        yield Row(
            f"The authors' updates alone, {theirs:.0f} s on an H200", f"{theirs / ours:.1f}× that"
        )
    yield setting.timing(f"{paper.epochs} epochs, at that rate", run / 3600, "hours", "under", 24)
    if not setting.tiny:
        yield Row("The most GPU memory held", f"{torch.cuda.max_memory_reserved() / 1e9:.0f} GB")
