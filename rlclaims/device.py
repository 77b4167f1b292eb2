"""On which device the networks run."""

import os

import torch


def accelerator() -> str:
    """`RLCLAIMS_DEVICE` carries `compute.device` to worker processes."""
    wanted = os.environ.get("RLCLAIMS_DEVICE", "auto")
    return ("cuda" if torch.cuda.is_available() else "cpu") if wanted == "auto" else wanted
