"""A pre-norm causal transformer with a preallocated key-value cache."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rlclaims.errors import UserError
from rlclaims.iris.params import WorldModelParams
from rlclaims.iris.precision import attend, for_attention


class Cache(NamedTuple):
    """Where a pass writes its keys and values, and reads those of the passes before it."""

    layers: list[Tensor]  # each (2, B, heads, places, D); later places are masked
    at: Tensor  # the places of the pass's own tokens


def _heads(params: WorldModelParams) -> int:
    if not params.heads:
        raise UserError(
            "The checkpoint does not say how many attention heads its world model has. Load it "
            "with load_agent(path, heads=...); the authors' default is 4."
        )
    return params.heads


class Block(nn.Module):
    def __init__(self, params: WorldModelParams) -> None:
        super().__init__()
        width = params.width
        self.params = params
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )
        self.dropout = nn.Dropout(params.dropout)

    def forward(
        self, x: Tensor, cache: Cache | None, layer: int, mask: Tensor | None, skip: int
    ) -> Tensor:
        qkv = for_attention(self.qkv(self.norm1(x)))
        qkv = qkv.unflatten(-1, (3, _heads(self.params), -1)).permute(2, 0, 3, 1, 4)
        query, keys, values = qkv
        if cache is not None:
            keys, values = cache.layers[layer].index_copy_(3, cache.at, qkv[1:])
        if skip:
            x, query = x[:, skip:], query[:, :, skip:]
        dropout = self.dropout.p * self.training
        mixed = attend(query, keys, values, mask, dropout, causal=mask is None)
        x = x + self.dropout(self.proj(mixed.transpose(1, 2).flatten(2)))
        return x + self.dropout(self.mlp(self.norm2(x)))


class Transformer(nn.Module):
    def __init__(self, params: WorldModelParams, places: int) -> None:
        super().__init__()
        self.params = params
        self.places = nn.Embedding(places, params.width)
        self.dropout = nn.Dropout(params.dropout)
        self.blocks = nn.ModuleList(Block(params) for _ in range(params.layers))
        self.norm = nn.LayerNorm(params.width)

    def blank(self, batch: int, places: int) -> list[Tensor]:
        """The layers of a `Cache`."""
        params, weight = self.params, self.get_parameter("blocks.0.qkv.weight")
        shape = 2, batch, _heads(params), places, params.width // _heads(params)
        return [for_attention(weight[0]).new_zeros(shape) for _ in self.blocks]

    def forward(self, x: Tensor, cache: Cache | None = None, skip: int = 0) -> Tensor:
        """(B, L, width) embeddings, which continue the cache if there is one.

        The first `skip` are read but get no output, which saves most of the last layer for them.
        """
        every = torch.arange(cache.layers[0].shape[3] if cache else x.shape[1], device=x.device)
        at = cache.at if cache else every
        visible = every <= at[:, None]
        x = self.dropout(x + self.places(at))
        for layer, block in enumerate(self.blocks):
            unread = skip if layer == len(self.blocks) - 1 else 0
            x = block(x, cache, layer, visible[unread:] if cache or unread else None, unread)
        return self.norm(x)
