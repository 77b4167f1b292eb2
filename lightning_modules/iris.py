"""IRIS's loop: each epoch collects real steps, then trains the three networks in turn."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch

from lightning_modules.resume import Resume, Row
from lightning_modules.trainer import Ranks, make_trainer
from rlclaims.envs.pool import EnvPool, MakeEnv
from rlclaims.envs.score import crafter_score
from rlclaims.iris.agent import Agent
from rlclaims.iris.collector import Collector
from rlclaims.iris.learner import Learner
from rlclaims.iris.lpips import Lpips
from rlclaims.iris.params import Training
from rlclaims.iris.play import Actor, Worlds, play, world_seed
from rlclaims.iris.quantizer import Reviver, perplexity
from rlclaims.iris.store import Steps, Store


class IrisTraining(pl.LightningModule):
    """Carries on from the last whole epoch in `folder`."""

    def __init__(
        self,
        params: Training,
        make_env: MakeEnv,
        folder: Path,
        *,
        workers: int = 1,
        lpips: Lpips | None = None,
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.params, self.make_env, self.workers = params, make_env, workers
        torch.manual_seed(params.seed)
        self.agent = Agent(params.agent, int(make_env().action_space.n))  # type: ignore[attr-defined]
        self.reviver = Reviver(params.agent.tokenizer.codes, params.tokenizer_loss.revive_after)
        self.lpips = [lpips]  # in a list, to stay out of checkpoints
        self.history: list[Row] = []
        self.resume = Resume(folder)
        self.resume.restore(self)

    def fit(
        self, devices: int = 1, on_epoch: Callable[[Row], None] = lambda row: None, **options: Any
    ) -> Agent:
        """`on_epoch` gets each new row of `history` once it is saved. `options` are a Trainer's."""
        self.resume.on_saved = on_epoch
        if remaining := self.params.epochs - len(self.history):
            options.setdefault("strategy", Ranks() if devices > 1 else "auto")
            self.pool, threads = EnvPool(self.make_env, self.workers), torch.get_num_threads()
            try:
                make_trainer(
                    max_epochs=remaining, devices=devices, enable_checkpointing=True, **options
                ).fit(self)
            finally:
                self.pool.close()
                torch.set_num_threads(threads)
        return self.agent.eval()

    def configure_callbacks(self) -> pl.Callback:
        return self.resume

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        params, envs = self.params, self.params.collection.envs
        with self.device:
            store = Store(envs, params.real_steps // envs, params.world_model_loss.reward_threshold)
        lpips = self.lpips[0] and self.lpips[0].to(self.device)
        self.learner = Learner(params, self.agent, store, self.reviver, lpips)
        return [update.optimizer for update in self.learner.updates.values()]

    def on_fit_start(self) -> None:
        params, agent = self.params, self.learner.frozen.agent
        if params.threads:  # here, after DDP has chosen a number of its own
            torch.set_num_threads(params.threads)
        self.collector = Collector(self.pool, self.learner.store, (params.seed, self.global_rank))
        collection, evaluation = params.collection, params.evaluation
        self.explorer = Actor(agent, collection.envs, epsilon=collection.epsilon, execution=params)
        self.player = Actor(agent, evaluation.episodes, evaluation.temperature, execution=params)

    def train_dataloader(self) -> Any:
        return _Schedule(self)

    def on_train_epoch_start(self) -> None:
        params, epoch = self.params, len(self.history)
        # Each epoch seeds itself, so a resumed run needs no generator's state.
        rng = np.random.default_rng([params.seed, self.global_rank, epoch])
        torch.manual_seed(int(rng.integers(2**63)))
        self.losses: dict[str, list[torch.Tensor]] = defaultdict(list)
        self.learner.tokenizer_update.usage.zero_()
        if params.embed_codes and epoch == params.world_model.start:
            self.agent.world_model.embed_codes(self.agent.tokenizer.codebook, params.seed)
        self.collected: Steps = {}
        if epoch < params.collection.epochs:
            self.learner.frozen.refresh()
            steps, burn_in = params.collection.steps, params.imagination.burn_in
            self.collected = self.collector.collect(self.explorer, steps, burn_in, rng)

    def training_step(self, batch: tuple[str, float]) -> None:
        name, done = batch
        if name == "idle":
            return
        if name not in self.losses:
            self.learner.begin(name)
        self.losses[name].append(self.learner.updates[name](done))

    def on_train_epoch_end(self) -> None:
        store, epoch = self.learner.store, len(self.history) + 1
        row: Row = {"epoch": epoch, "real_steps": store.envs * store.filled}
        for name, losses in self.losses.items():
            terms = (f"{name}/{term}_loss" for term in self.learner.updates[name].terms)
            row |= zip(terms, torch.stack(losses).mean(0).tolist(), strict=True)
        if not np.isfinite(list(row.values())).all():
            raise FloatingPointError(f"training diverged; lower the learning rates: {row}")
        if (usage := self.learner.tokenizer_update.usage).any():
            row["tokenizer/codes_used"] = int(usage.count_nonzero())
            row["tokenizer/perplexity"] = perplexity(usage)
        if self.trainer.is_global_zero and epoch % self.params.evaluation.every == 0:
            row |= self._evaluate(epoch)
        self.history.append(row)

    def _evaluate(self, epoch: int) -> Row:
        numbers = range(self.params.evaluation.episodes)
        seeds = [world_seed(Worlds.EVALUATION, self.params.seed, epoch, i) for i in numbers]
        self.learner.frozen.refresh()
        self.player.memory.zero_()
        with closing(EnvPool(self.make_env, self.workers)) as pool:
            episodes = play(pool, self.player, seeds)
        row = {"evaluation/return": float(np.mean([e["rewards"].sum() for e in episodes]))}
        if "achievements" in episodes[0]:
            rates = 100 * np.mean([e["achievements"][-1] for e in episodes], axis=0)
            row["evaluation/crafter_score"] = crafter_score(rates)
        return row


class _Schedule:
    """An epoch's updates: the network's name, and how far through its training it is."""

    def __init__(self, module: IrisTraining) -> None:
        self.module = module

    def __iter__(self) -> Iterator[tuple[str, float]]:
        params, epoch = self.module.params, len(self.module.history)
        yield "idle", 0.0  # an epoch without updates is still an epoch
        for name, phase in params.phases.items():
            epochs = min(phase.stop, params.epochs) - phase.start
            if 0 <= epoch - phase.start < epochs:
                for update in range(phase.updates):
                    yield name, (epoch - phase.start + update / phase.updates) / epochs
