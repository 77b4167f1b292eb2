"""Grad-CAM and embedding, as predict steps."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from safetensors.torch import load_file

from lightning_modules.trainer import make_trainer
from rlclaims.codes import cam
from rlclaims.codes.params import GradCam, InputCam
from rlclaims.codes.protocol import CodeTokenizer, stored
from rlclaims.device import accelerator
from rlclaims.iris.precision import uses_bf16
from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.embedder import WIDTH, Embedder

# A CPU is fastest on what fits its cache, and a GPU on what fills it.
FRAMES_A_STEP = {"cpu": 256, "cuda": 2048}
CROPS_A_STEP = {"cpu": 16, "cuda": 256}


class Frames(pl.LightningDataModule):
    def __init__(self, frames: np.ndarray, tokens: np.ndarray | None) -> None:
        super().__init__()
        given = (column for column in (frames, tokens) if column is not None)
        self.columns = [torch.from_numpy(a).split(FRAMES_A_STEP[accelerator()]) for a in given]

    def predict_dataloader(self) -> Iterator[tuple[torch.Tensor, ...]]:
        return zip(*self.columns, strict=True)


class Crops(pl.LightningDataModule):
    """Pixels are cut from the frames on demand."""

    def __init__(self, frames: np.ndarray, boxes: np.ndarray, size: int) -> None:
        super().__init__()
        self.frames, self.boxes, self.size = frames, boxes, size

    def predict_dataloader(self) -> Iterator[torch.Tensor]:
        step = CROPS_A_STEP[accelerator()]
        for start in range(0, len(self.boxes), step):
            boxes = self.boxes[start : start + step]
            yield torch.from_numpy(crops.cut(self.frames, boxes, self.size))


class Heatmaps(pl.LightningModule):
    def __init__(self, tokenizer: CodeTokenizer, params: GradCam | InputCam) -> None:
        super().__init__()
        self.tokenizer, self.params = tokenizer, params

    def predict_step(self, batch: tuple[torch.Tensor, ...]) -> dict[str, np.ndarray]:
        given = batch[1] if batch[1:] else None
        reading = self.params.target, self.params.layer
        maps, tokens = cam.maps_and_tokens(self.tokenizer, batch[0], *reading, given)
        return cam.normalized(maps) | {"tokens": stored(self.tokenizer, tokens)}

    def of(self, frames: np.ndarray, tokens: np.ndarray | None = None) -> dict[str, np.ndarray]:
        parts: Any = make_trainer().predict(self, datamodule=Frames(frames, tokens))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@cache
def _embedder(weights: Path, bf16: bool) -> Embedder:
    return Embedder(load_file(weights), torch.bfloat16 if bf16 else torch.float32)


class Embeddings(pl.LightningModule):
    def __init__(self, weights: Path, precision: str) -> None:
        super().__init__()
        self.embedder = _embedder(weights, uses_bf16(precision, accelerator()))

    def predict_step(self, batch: torch.Tensor) -> None:
        """The vectors stay on the device, so the next crops are cut while it works on these."""
        self.vectors.append(self.embedder(batch))

    def of(self, frames: np.ndarray, boxes: np.ndarray, size: int) -> np.ndarray:
        if not len(boxes):
            return np.zeros((0, WIDTH), np.float16)
        self.vectors: list[torch.Tensor] = []
        make_trainer().predict(
            self, datamodule=Crops(frames, boxes, size), return_predictions=False
        )
        return torch.cat(self.vectors).cpu().numpy()
