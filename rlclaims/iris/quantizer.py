"""Vector quantization, and the codebook's health."""

import torch
from torch import Tensor, nn

from rlclaims.iris.precision import full_precision

CPU_DISTANCES = 2**19  # at once: few enough to stay in its cache
GPU_DISTANCES = 2**26


def nearest(latents: Tensor, codebook: Tensor) -> Tensor:
    """(N, D, h, w) -> (N, h·w) tokens in row-major order. Distances are always in fp32."""
    with torch.no_grad(), full_precision(latents.device):
        vectors = latents.float().flatten(2).transpose(1, 2)
        at_once = CPU_DISTANCES if latents.is_cpu else GPU_DISTANCES
        parts = (-2 * vectors).flatten(0, 1).split(at_once // len(codebook))
        squares = codebook.square().sum(1)
        tokens = [(part @ codebook.T).add_(squares).argmin(-1) for part in parts]
        return torch.cat(tokens).view(vectors.shape[:2])


def lookup(tokens: Tensor, codebook: Tensor, rows: int) -> Tensor:
    """(N, h·w) tokens -> (N, D, h, w) codes."""
    codes = nn.functional.embedding(tokens.long(), codebook)
    return codes.unflatten(1, (rows, -1)).permute(0, 3, 1, 2)


def perplexity(counts: Tensor) -> float:
    return float(torch.special.entr(counts / counts.sum()).sum().exp())


class Reviver(nn.Module):
    """Moves each code that has gone unused for `patience` updates onto a recent latent."""

    idle: Tensor

    def __init__(self, codes: int, patience: int) -> None:
        super().__init__()
        self.patience = patience
        self.register_buffer("idle", torch.full((codes,), patience))

    @torch.no_grad()
    def forward(self, codebook: Tensor, latents: Tensor, tokens: Tensor) -> None:
        if not self.patience:
            return
        self.idle.add_(1).index_fill_(0, tokens.flatten(), 0)
        vectors = latents.float().permute(0, 2, 3, 1).flatten(0, 2)
        # Badly served latents are likelier to be picked, as in k-means++. The largest weights over
        # exponential noise are a draw without replacement, here of as many as could be needed.
        error = (vectors - codebook[tokens.flatten()]).square().sum(1) + 1e-12
        keys = error / torch.empty_like(error).exponential_()
        picked = keys.topk(min(len(codebook), len(vectors))).indices
        dead = self.idle > self.patience
        turn = dead.cumsum(0) - 1
        revived = dead & (turn < len(picked))
        codebook.copy_(vectors[picked[turn * revived]].where(revived[:, None], codebook))
        self.idle.masked_fill_(revived, 0)
