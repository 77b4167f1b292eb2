"""Training a tokenizer by itself: the published one, or a small one that tests K8 or K9."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch

from lightning_modules.trainer import make_trainer
from rlclaims.codes.protocol import check_tokenizer, encode, squared_errors
from rlclaims.iris.lpips import Lpips
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.tokenizer import Tokenizer, TokenizerOutput, tokenizer_losses
from rlclaims.iris.update import Losses, TokenizerUpdate
from rlclaims.studies.codebooks.controls.params import Recipe, TrainControls
from rlclaims.studies.codebooks.controls.variants import Alignment, build

Row = dict[str, float]


class ControlTraining(pl.LightningModule):
    """The variants share a seed's initial weights and batches."""

    def __init__(self, variant: str, params: Recipe, seed: int, lpips: Lpips | None = None) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.params, self.seed = params, seed
        torch.manual_seed(seed)
        self.tokenizer = build(variant, params.tokenizer)
        self.alignment, self.lpips = None, [lpips]  # in a list, to stay out of the optimizer
        if variant == "aligned":
            assert isinstance(params, TrainControls)
            self.alignment = Alignment(params.tokenizer, params.unseen)
            self.alignment_weight = params.alignment
        self.reviver = Reviver(params.tokenizer.codes, params.loss.revive_after)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        frames, tiles = (torch.from_numpy(column).to(self.device) for column in self.columns)
        self.lpips = [self.lpips[0] and self.lpips[0].to(self.device)]
        plan, codebook = self.params.optimization, self.tokenizer.codebook

        def draw() -> tuple[torch.Tensor, torch.Tensor]:
            rows = torch.randint(len(frames), (plan.batch,), device=frames.device)
            return frames[rows], tiles[rows]

        self.update = TokenizerUpdate(
            self, plan, self.params, codebook, self.reviver, draw, self._losses
        )
        return self.update.optimizer

    def _losses(self, frames: torch.Tensor, tiles: torch.Tensor) -> tuple[Losses, TokenizerOutput]:
        output = self.tokenizer(frames)
        losses = tokenizer_losses(output, self.params.loss, self.lpips[0])
        if self.alignment:
            losses["alignment"] = self.alignment_weight * self.alignment(output.quantized, tiles)
        return losses, output

    def on_train_start(self) -> None:
        torch.manual_seed(int(np.random.default_rng(self.seed).integers(2**63)))  # for the batches

    def training_step(self, number: int) -> None:
        self.losses = self.update(number / self.params.updates)

    def fit(self, frames: np.ndarray, tiles: np.ndarray, *callbacks: pl.Callback) -> Tokenizer:
        self.columns = frames, tiles
        make_trainer(callbacks=list(callbacks)).fit(self, iter(range(self.params.updates)))
        return self.tokenizer.eval()


class Curve(pl.Callback):
    """Every so many updates: the mean losses since the last time, and health on unseen frames."""

    def __init__(self, unseen: np.ndarray, every: int, on_row: Callable[[Row], None]) -> None:
        self._unseen, self._every, self._on_row = unseen, every, on_row
        self._losses: list[torch.Tensor] = []
        self.rows: list[Row] = []

    def on_train_batch_end(
        self, trainer: Any, module: Any, outputs: Any, batch: Any, _: int
    ) -> None:
        self._losses.append(module.losses)
        if (done := batch + 1) % self._every and done < module.params.updates:
            return
        means, tokenizer = torch.stack(self._losses).mean(0).tolist(), module.tokenizer
        tokens = encode(tokenizer, self._unseen)
        error = squared_errors(tokenizer, self._unseen, tokens, check_tokenizer(tokenizer)).mean()
        health = {"psnr": -10 * np.log10(error), "codes": len(np.unique(tokens))}
        self.rows.append(
            {"updates": done, **dict(zip(module.update.terms, means, strict=True)), **health}
        )
        self._losses.clear()
        self._on_row(self.rows[-1])
