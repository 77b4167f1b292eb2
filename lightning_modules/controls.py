"""Training the small tokenizers that test K8 and K9."""

from collections.abc import Iterator

import numpy as np
import pytorch_lightning as pl
import torch

from lightning_modules.trainer import make_trainer
from rlclaims.iris import optim
from rlclaims.iris.precision import autocast
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.tokenizer import Tokenizer, tokenizer_losses
from rlclaims.studies.codebooks.controls.params import TrainControls
from rlclaims.studies.codebooks.controls.variants import Alignment, build


class ControlTraining(pl.LightningModule):
    """The variants share a seed's initial weights and batches."""

    def __init__(self, variant: str, params: TrainControls, seed: int) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.params, self.seed = params, seed
        torch.manual_seed(seed)
        self.tokenizer = build(variant, params.tokenizer)
        self.alignment = (
            Alignment(params.tokenizer, params.unseen) if variant == "aligned" else None
        )
        self.reviver = Reviver(params.tokenizer.codes, params.loss.revive_after)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return optim.make(self, self.params.optimization, self.params.precision)

    def training_step(self, batch: tuple[torch.Tensor, torch.Tensor], batch_idx: int) -> None:
        frames, tiles = batch
        with autocast(self.params.precision, self.device):
            output = self.tokenizer(frames)
            losses = list(tokenizer_losses(output, self.params.loss).values())
            if self.alignment:
                losses.append(self.params.alignment * self.alignment(output.quantized, tiles))
        self.manual_backward(torch.stack(losses).sum())
        optim.step(
            self.trainer.optimizers[0], self.params.optimization, batch_idx / self.params.updates
        )
        self.reviver(self.tokenizer.codebook, output.latents, output.tokens)

    def fit(self, frames: np.ndarray, tiles: np.ndarray) -> Tokenizer:
        def batches() -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
            shape = self.params.updates, self.params.optimization.batch
            for rows in np.random.default_rng(self.seed).integers(len(frames), size=shape):
                yield torch.from_numpy(frames[rows]), torch.from_numpy(tiles[rows])

        make_trainer().fit(self, batches())
        return self.tokenizer.eval()
