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

    def __init__(self, groups: list[dict[str, Any]], plan: Optimization, precision: str) -> None:
        self.weights = [weight for group in groups for weight in group["params"]]
        self.plan, self.precision = plan, precision
        # On the device, where a captured update reads it anew each time.
        self.rate = self.weights[0].new_full((), plan.learning_rate)
        super().__init__(groups, fused=True)

    def schedule(self, done: float) -> None:
        """Set the learning rate for `done` of the way through a cosine decay."""
        final = self.plan.final_rate
        left = final + (1 - final) * (1 + math.cos(math.pi * done)) / 2
        self.rate.fill_(self.plan.learning_rate * left)

    def descend(self) -> None:
        """Clip the gradient, take a step, and drop the gradient."""
        nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT_NORM)
        self.step()
        self.zero_grad()

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            group |= {"lr": self.rate, "capturable": self.rate.is_cuda}  # not as last saved
            if group["muon"]:
                self._step_matrices(group)
        super().step()

    def _step_matrices(self, group: dict[str, Any]) -> None:
        by_shape = defaultdict(list)
        for weight in group["params"]:
            if not (state := self.state[weight]):
                state |= {"momentum": torch.zeros_like(weight), "step": weight.new_zeros(())}
            ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
            if uses_bf16(self.precision, weight.device.type):
                ahead = ahead.bfloat16()
            by_shape[weight.shape].append((weight, ahead.flatten(1)))
            weight.grad = None  # so AdamW passes over it
        kept = 1 - self.rate * group["weight_decay"]
        for alike in by_shape.values():
            weights, aheads = zip(*alike, strict=True)
            length = 0.2 * math.sqrt(max(aheads[0].shape))  # a step as long as Adam's
            for weight, update in zip(weights, orthogonalized(torch.stack(aheads)), strict=True):
                weight.mul_(kept).addcmul_(update.reshape(weight.shape), self.rate, value=-length)


def make(network: nn.Module, plan: Optimization, precision: str, weight_decay: float = 0) -> Muon:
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
        plan,
        precision,
    )
