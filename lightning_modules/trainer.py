"""A Trainer that logs, saves and prints nothing of its own: the stages do all three."""

import logging
import os
import warnings
from typing import Any

import pytorch_lightning as pl
import torch

for _name in ("pytorch_lightning", "lightning_fabric"):
    logging.getLogger(_name).setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")


def accelerator() -> str:
    """`RLCLAIMS_DEVICE` carries `compute.device` to worker processes."""
    wanted = os.environ.get("RLCLAIMS_DEVICE", "auto")
    return ("cuda" if torch.cuda.is_available() else "cpu") if wanted == "auto" else wanted


def make_trainer(**options: Any) -> pl.Trainer:
    defaults = {"accelerator": accelerator(), "devices": 1, "max_epochs": 1}
    return pl.Trainer(
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        inference_mode=False,  # Grad-CAM needs gradients in its predict step
        **defaults | options,
    )
