"""The optimizers."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from rlclaims.iris.params import Optimization
from rlclaims.iris.precision import uses_bf16

MAX_GRADIENT_NORM = 10.0
MOMENTUM = 0.9
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315
ROUNDS = 4
MULTIPLYING = nn.Linear, nn.Conv2d, nn.ConvTranspose2d, nn.LSTMCell


def orthogonalized(matrices: Tensor) -> Tensor:
    """(N, rows, columns) with every singular value brought near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalized(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(ROUNDS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.AdamW):
    """Muon (Jordan et al., 2024) for the groups marked `muon`, and AdamW for the others.

    PyTorch's own refuses convolutions, and works in bf16 even on a CPU that must emulate it.
    """

    def __init__(self, groups: list[dict[str, Any]], precision: str) -> None:
        super().__init__(groups, fused=True)
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            if group["muon"]:
                self._step_matrices(group)
        super().step()

    def _step_matrices(self, group: dict[str, Any]) -> None:
        by_shape = defaultdict(list)
        for weight in group["params"]:
            if not (state := self.state[weight]):
                state |= {"momentum": torch.zeros_like(weight), "step": torch.zeros(())}
            ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
            if uses_bf16(self.precision, weight.device.type):
                ahead = ahead.bfloat16()
            by_shape[weight.shape].append((weight, ahead.flatten(1)))
            weight.grad = None  # so AdamW passes over it
        for alike in by_shape.values():
            weights, aheads = zip(*alike, strict=True)
            rate = 0.2 * math.sqrt(max(aheads[0].shape)) * group["lr"]  # a step as long as Adam's
            for weight, update in zip(weights, orthogonalized(torch.stack(aheads)), strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update.reshape(weight.shape), alpha=rate)


def make(
    network: nn.Module, plan: Optimization, precision: str, weight_decay: float = 0
) -> torch.optim.Optimizer:
    """Only linear weights decay. Embeddings, codes, biases and norms always go to Adam."""
    groups = defaultdict(list)
    for module in network.modules():
        for name, weight in module.named_parameters(recurse=False):
            matrix = name.startswith("weight") and isinstance(module, MULTIPLYING)
            decays = matrix and isinstance(module, nn.Linear)
            groups[matrix and plan.optimizer == "muon", weight_decay * decays].append(weight)
    return Muon(
        [
            {"params": weights, "muon": muon, "weight_decay": decay}
            for (muon, decay), weights in groups.items()
        ],
        precision,
    )


def step(optimizer: torch.optim.Optimizer, plan: Optimization, done: float) -> None:
    """Clip the gradient and take a step, `done` of the way through a cosine decay."""
    weights = [p for group in optimizer.param_groups for p in group["params"]]
    nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM, foreach=True)
    left = plan.final_rate + (1 - plan.final_rate) * (1 + math.cos(math.pi * done)) / 2
    for group in optimizer.param_groups:
        group["lr"] = plan.learning_rate * left
    optimizer.step()
    optimizer.zero_grad()
