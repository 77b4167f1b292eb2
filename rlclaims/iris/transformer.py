"""A pre-norm causal transformer with a preallocated key-value cache."""

import torch
from torch import Tensor, nn

from rlclaims.iris.params import WorldModelParams
from rlclaims.iris.precision import attend, for_attention


class Cache:
    """Keys and values of up to `places` tokens. It lives for one rollout only."""

    def __init__(self, places: int) -> None:
        self.places = places
        self.length = 0
        self._layers: dict[int, Tensor] = {}

    def extend(self, layer: int, keys_values: Tensor) -> Tensor:
        """Append (2, B, heads, new, D) to a layer, and return all that it holds."""
        *lead, new, depth = keys_values.shape
        if layer not in self._layers:
            self._layers[layer] = keys_values.new_empty(*lead, self.places, depth)
        held = self._layers[layer][..., : self.length + new, :]
        held[..., self.length :, :] = keys_values
        return held


class Block(nn.Module):
    def __init__(self, params: WorldModelParams) -> None:
        super().__init__()
        width = params.width
        self.heads = params.heads
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )
        self.dropout = nn.Dropout(params.dropout)

    def forward(self, x: Tensor, cache: Cache | None, layer: int, skip: int) -> Tensor:
        qkv = for_attention(self.qkv(self.norm1(x)))
        qkv = qkv.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query, keys, values = qkv
        if cache is not None:
            keys, values = cache.extend(layer, qkv[1:])
        if skip:
            x, query = x[:, skip:], query[:, :, skip:]
        new, total = query.shape[2], keys.shape[2]
        mask = None
        if 1 < new < total:
            mask = torch.ones(new, total, dtype=torch.bool, device=x.device).tril(total - new)
        dropout = self.dropout.p * self.training
        mixed = attend(query, keys, values, mask, dropout, new == total)
        x = x + self.dropout(self.proj(mixed.transpose(1, 2).flatten(2)))
        return x + self.dropout(self.mlp(self.norm2(x)))


class Transformer(nn.Module):
    def __init__(self, params: WorldModelParams, places: int) -> None:
        super().__init__()
        self.places = nn.Embedding(places, params.width)
        self.dropout = nn.Dropout(params.dropout)
        self.blocks = nn.ModuleList(Block(params) for _ in range(params.layers))
        self.norm = nn.LayerNorm(params.width)

    def forward(self, x: Tensor, cache: Cache | None = None, skip: int = 0) -> Tensor:
        """(B, L, width) embeddings, which continue the cache if there is one.

        The first `skip` are read but get no output, which saves most of the last layer for them.
        """
        start = cache.length if cache else 0
        stop = start + x.shape[1]
        x = self.dropout(x + self.places.weight[start:stop])
        for layer, block in enumerate(self.blocks):
            x = block(x, cache, layer, skip if layer == len(self.blocks) - 1 else 0)
        if cache:
            cache.length = stop
        return self.norm(x)
