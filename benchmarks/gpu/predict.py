"""Grad-CAM and embedding through their Lightning modules: against the CPU, and timed."""

import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import torch
from safetensors.torch import save_file
from torchvision.models import resnet50

from benchmarks.gpu.setting import Row, Setting, check, played
from benchmarks.timing import seconds
from lightning_modules.predict import Embeddings, Heatmaps
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import encode
from rlclaims.iris.published import published_tokenizer

CHECKED = 8  # frames or crops, since the CPU does them too


def _on_cpu() -> patch.dict:
    return patch.dict(os.environ, RLCLAIMS_DEVICE="cpu")


def _rate(count: int, work: Callable[[], object]) -> float:
    return count / median(seconds(work) for _ in range(3))


def heatmaps(setting: Setting) -> Iterator[Row]:
    """Of the published tokenizer, with the tokens of an earlier stage."""
    count, checked = (1, 1) if setting.tiny else (4096, CHECKED)
    frames = played()["frames"][np.arange(count) * 37 % len(played()["frames"])]
    tokenizer = published_tokenizer()
    tokens = encode(tokenizer.to(setting.device), frames)
    module = Heatmaps(tokenizer, GradCam(target="dot", layer=8))
    found = module.of(frames, tokens)["maps"][:checked]
    with _on_cpu():
        expected = module.of(frames[:checked], tokens[:checked])["maps"]
    yield check("Grad-CAM's maps − the CPU's, of their peak", abs(found - expected).max(), 1e-3)
    rate = _rate(count, partial(module.of, frames, tokens))
    yield setting.timing(f"Grad-CAM, {count:,} frames", rate, "frames a second", "at least", 3000)


def embeddings(setting: Setting) -> Iterator[Row]:
    frames, rng = played()["frames"], np.random.default_rng(0)
    count, size = (CHECKED, 32) if setting.tiny else (8192, 224)
    corners, sides = rng.integers(32, size=(count, 2)), rng.integers(7, 33, size=(count, 2))
    boxes = np.column_stack([rng.integers(len(frames), size=count), corners, sides])
    with tempfile.TemporaryDirectory() as folder:
        torch.manual_seed(0)
        save_file(resnet50(weights=None).state_dict(), weights := Path(folder, "resnet"))
        with _on_cpu():
            expected = Embeddings(weights, "fp32").of(frames, boxes[:CHECKED], size).astype(float)
        for precision, bound in ("bf16", 2e-2), ("fp32", 1e-3):
            module = Embeddings(weights, precision)
            found = module.of(frames, boxes[:256], size)[:CHECKED]
            error = np.linalg.norm(found - expected) / np.linalg.norm(expected)
            yield check(f"Embeddings in {precision}, relative to the CPU's fp32", error, bound)
            rate = _rate(count, partial(module.of, frames, boxes, size))
            work = f"Embedding {count:,} crops of {size} pixels in {precision}"
            yield setting.timing(work, rate, "crops a second", "at least", 8000)
