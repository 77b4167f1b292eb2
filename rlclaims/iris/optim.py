"""The optimizers' settings."""

import math

import torch
from torch import nn

from rlclaims.iris.params import Optimization

MAX_GRADIENT_NORM = 10.0


def adam(network: nn.Module, weight_decay: float = 0) -> torch.optim.AdamW:
    """Only linear weights decay. Without decay this is plain Adam."""
    linear = {id(m.weight) for m in network.modules() if isinstance(m, nn.Linear)}
    groups = [
        {
            "params": [p for p in network.parameters() if (id(p) in linear) == decays],
            "weight_decay": weight_decay * decays,
        }
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, fused=True)


def step(optimizer: torch.optim.Optimizer, plan: Optimization, done: float) -> None:
    """Clip the gradient and take a step, `done` of the way through a cosine decay."""
    weights = [p for group in optimizer.param_groups for p in group["params"]]
    nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM, foreach=True)
    left = plan.final_rate + (1 - plan.final_rate) * (1 + math.cos(math.pi * done)) / 2
    for group in optimizer.param_groups:
        group["lr"] = plan.learning_rate * left
    optimizer.step()
    optimizer.zero_grad()
