"""A Trainer that logs, saves and prints nothing of its own: the stages do all three."""

import logging
import warnings
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy

from rlclaims.device import accelerator

for _name in ("pytorch_lightning", "lightning_fabric"):
    logging.getLogger(_name).setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")


class Ranks(DDPStrategy):
    """DDP's processes, without its wrapper: an `Update` averages gradients inside its own graph."""

    def configure_ddp(self) -> None:
        pass


def make_trainer(**options: Any) -> pl.Trainer:
    defaults: dict[str, Any] = {"accelerator": accelerator(), "devices": 1, "max_epochs": 1}
    defaults["enable_checkpointing"] = False
    return pl.Trainer(
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        inference_mode=False,  # Grad-CAM needs gradients in its predict step
        # Or inside a SLURM job Lightning takes the job's tasks for ranks, and starts none itself.
        plugins=[LightningEnvironment()],
        **defaults | options,
    )
