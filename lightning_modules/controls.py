"""Training the small tokenizers that test K8 and K9."""

import numpy as np
import pytorch_lightning as pl
import torch

from lightning_modules.trainer import make_trainer
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.tokenizer import Tokenizer, TokenizerOutput, tokenizer_losses
from rlclaims.iris.update import Losses, TokenizerUpdate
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
        frames, tiles = (torch.from_numpy(column).to(self.device) for column in self.columns)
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
        losses = tokenizer_losses(output, self.params.loss)
        if self.alignment:
            losses["alignment"] = self.params.alignment * self.alignment(output.quantized, tiles)
        return losses, output

    def on_train_start(self) -> None:
        torch.manual_seed(int(np.random.default_rng(self.seed).integers(2**63)))  # for the batches

    def training_step(self, number: int) -> None:
        self.update(number / self.params.updates)

    def fit(self, frames: np.ndarray, tiles: np.ndarray) -> Tokenizer:
        self.columns = frames, tiles
        make_trainer().fit(self, iter(range(self.params.updates)))
        return self.tokenizer.eval()
