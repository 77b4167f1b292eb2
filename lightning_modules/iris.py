"""IRIS's loop: each epoch collects real steps, then trains the three networks in turn."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch

from lightning_modules.trainer import make_trainer
from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.weights import read_weights, write_weights
from rlclaims.envs.pool import EnvPool, MakeEnv
from rlclaims.envs.score import crafter_score
from rlclaims.iris import optim
from rlclaims.iris.agent import Agent
from rlclaims.iris.learner import Learner
from rlclaims.iris.lpips import Lpips
from rlclaims.iris.params import Training
from rlclaims.iris.play import Actor, Worlds, play, world_seed
from rlclaims.iris.precision import autocast
from rlclaims.iris.quantizer import Reviver, perplexity
from rlclaims.iris.store import Store

Row = dict[str, float]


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
        self.params, self.folder = params, folder
        self.make_env, self.workers = make_env, workers
        torch.manual_seed(params.seed)
        self.agent = Agent(params.agent, int(make_env().action_space.n))  # type: ignore[attr-defined]
        self.reviver = Reviver(params.agent.tokenizer.codes, params.tokenizer_loss.revive_after)
        self.frozen = [lpips]  # in a list, to stay out of checkpoints and DDP
        self.history: list[Row] = []
        self.saved_optimizers: list[dict[str, Any]] = []
        if (folder / "state.pt").exists():
            _, state = read_weights(folder / "state.pt", "training")
            self.load_state_dict(state["module"])
            self.history, self.saved_optimizers = state["history"], state["optimizers"]

    def fit(self, devices: int = 1, on_epoch: Callable[[Row], None] = lambda row: None) -> Agent:
        """`on_epoch` gets each new row of `history`."""
        self.on_epoch = on_epoch
        if remaining := self.params.epochs - len(self.history):
            strategy = "ddp_find_unused_parameters_true" if devices > 1 else "auto"
            self.pool, threads = EnvPool(self.make_env, self.workers), torch.get_num_threads()
            try:
                make_trainer(max_epochs=remaining, devices=devices, strategy=strategy).fit(self)
            finally:
                self.pool.close()
                torch.set_num_threads(threads)
        return self.agent.eval()

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        decay = {"world_model": self.params.world_model_loss.weight_decay}
        optimizers = [
            optim.make(getattr(self.agent, name), phase, self.params.precision, decay.get(name, 0))
            for name, phase in self.params.phases.items()
        ]
        for optimizer, state in zip(optimizers, self.saved_optimizers, strict=False):
            optimizer.load_state_dict(state)
        return optimizers

    def _steps_file(self, epoch: int) -> Path:
        return self.folder / f"steps-{self.global_rank}-{epoch:05d}.npz"

    def on_fit_start(self) -> None:
        params, plan = self.params, self.params.collection
        if params.threads:  # here, after DDP has chosen a number of its own
            torch.set_num_threads(params.threads)
        store = Store(plan.envs, params.real_steps // plan.envs)
        for epoch in range(min(len(self.history), plan.epochs)):
            store.extend(read_arrays(self._steps_file(epoch), "steps"))
        lpips = self.frozen[0] and self.frozen[0].to(self.device)
        self.learner = Learner(params, self.agent, store, self.pool, lpips, self.global_rank)

    def train_dataloader(self) -> Any:
        return _Schedule(self)

    def on_train_epoch_start(self) -> None:
        epoch = len(self.history)
        self.losses: dict[str, list[torch.Tensor]] = defaultdict(list)
        self.usage = torch.zeros(self.params.agent.tokenizer.codes, device=self.device)
        self.learner.begin_epoch(epoch)
        if self.params.embed_codes and epoch == self.params.world_model.start:
            self.agent.world_model.embed_codes(self.agent.tokenizer.codebook, self.params.seed)
        if epoch < self.params.collection.epochs:
            with autocast(self.params.precision, self.device):
                write_arrays(self._steps_file(epoch), "steps", self.learner.collect())

    def training_step(self, batch: tuple[str, float]) -> None:
        name, done = batch
        if name == "idle":
            return
        network = getattr(self.agent, name)
        optimizer = self.trainer.optimizers[list(self.params.phases).index(name)]
        if not network.training:
            self.agent.eval()
            network.train()
        with autocast(self.params.precision, self.device):
            if name == "tokenizer":
                losses, output = self.learner.tokenizer_losses()
            else:
                losses = getattr(self.learner, f"{name}_losses")()
        self.manual_backward(torch.stack(list(losses.values())).sum())
        optim.step(optimizer, self.params.phases[name], done)
        if name == "tokenizer":
            self.usage += output.tokens.flatten().bincount(minlength=len(self.usage))
            self.reviver(network.codebook, output.latents, output.tokens)
            if self.trainer.world_size > 1:  # each rank has revived from its own batch
                torch.distributed.broadcast(network.codebook.data, src=0)
                torch.distributed.broadcast(self.reviver.idle, src=0)
        for term, loss in losses.items():
            self.losses[f"{name}/{term}_loss"].append(loss.detach())

    def on_train_epoch_end(self) -> None:
        store, epoch = self.learner.store, len(self.history) + 1
        row: Row = {"epoch": epoch, "real_steps": store.envs * store.filled}
        row |= {name: float(torch.stack(terms).mean()) for name, terms in self.losses.items()}
        if not np.isfinite(list(row.values())).all():
            raise FloatingPointError(f"training diverged; lower the learning rates: {row}")
        if self.usage.any():
            row["tokenizer/codes_used"] = int(self.usage.count_nonzero())
            row["tokenizer/perplexity"] = perplexity(self.usage)
        if self.trainer.is_global_zero and epoch % self.params.evaluation.every == 0:
            row |= self._evaluate(epoch)
        self.history.append(row)
        self.trainer.strategy.barrier()  # every rank has stored its steps
        if self.trainer.is_global_zero:
            state = {
                "module": self.state_dict(),
                "optimizers": [optimizer.state_dict() for optimizer in self.trainer.optimizers],
                "history": self.history,
            }
            write_weights(self.folder / "state.pt", "training", self.params.model_dump(), state)
            self.on_epoch(row)

    def _evaluate(self, epoch: int) -> Row:
        plan = self.params.evaluation
        seeds = [
            world_seed(Worlds.EVALUATION, self.params.seed, epoch, i) for i in range(plan.episodes)
        ]
        pool = EnvPool(self.make_env, self.workers)
        try:
            with autocast(self.params.precision, self.device):
                actor = Actor(self.agent.eval(), plan.episodes, plan.temperature)
                episodes = play(pool, actor, seeds)
        finally:
            pool.close()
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
