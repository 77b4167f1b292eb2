"""The encoder and decoder for a stem of 7, which steps from one Crafter tile to the next.

A sprite then looks the same to the network wherever it stands, and is learnt once. Neighbours mix
where the resolution changes, and attention and the norms let every latent see the whole frame.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlclaims.envs.screen import COLUMNS, UNIT
from rlclaims.iris.autoencoder import Attention, norm, stem
from rlclaims.iris.params import TokenizerParams


def lay_out(tiles: Tensor) -> Tensor:
    """(N, 9, 9, 7·7·3) pixels -> (N, 3, 64, 64). A frame's last row and column are black."""
    rows = tiles.unflatten(3, (UNIT, -1)).transpose(2, 3).reshape(len(tiles), 63, 63, 3)
    return F.pad(rows, (0, 0, 0, 1, 0, 1), value=-1).permute(0, 3, 1, 2)


class Places(nn.Module):
    """Adds a learned vector at each position."""

    def __init__(self, width: int, side: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.empty(1, width, side, side))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.normal_(self.vectors, std=0.1)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.vectors.to(x.dtype)


class Pointwise(nn.Module):
    """A residual block that takes each position by itself."""

    def __init__(self, width: int, params: TokenizerParams) -> None:
        super().__init__()
        self.norm = norm(width, params)
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mlp(self.norm(x).permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


def _level(level: int, blocks: int, params: TokenizerParams) -> list[nn.Module]:
    """The coarsest level always has attention."""
    width, side = params.channels[level], params.resolutions[level]
    if side != params.side and side not in params.attention_at:
        return [Pointwise(width, params) for _ in range(blocks)]
    kinds = [Pointwise] * blocks + [Attention, Pointwise]
    return [Places(width, side), *(kind(width, params) for kind in kinds)]


class TileEncoder(nn.Module):
    def __init__(self, params: TokenizerParams) -> None:
        super().__init__()
        widths = params.channels
        # Each of the 9×9 tiles alone, then each 2×2 of them, which leaves 8×8.
        self.stem = nn.Sequential(
            stem(UNIT, widths[0]), nn.SiLU(), nn.Conv2d(widths[0], widths[0], 2)
        )
        self.levels = nn.ModuleList(
            nn.Sequential(*_level(i, params.encoder_blocks, params)) for i in range(len(widths))
        )
        self.downsample = nn.ModuleList(nn.Conv2d(*pair, 2, 2) for pair in pairwise(widths))
        self.out = nn.Sequential(
            norm(widths[-1], params), nn.SiLU(), nn.Conv2d(widths[-1], params.code_dim, 1)
        )

    def forward(self, images: Tensor) -> Tensor:
        x = self.levels[0](self.stem(images))
        for downsample, level in zip(self.downsample, self.levels[1:], strict=True):
            x = level(downsample(x))
        return self.out(x)


class TileDecoder(nn.Module):
    def __init__(self, params: TokenizerParams) -> None:
        super().__init__()
        widths, blocks = params.channels, params.decoder_blocks
        layers: list[nn.Module] = [nn.Conv2d(params.code_dim, widths[-1], 1)]
        layers += _level(len(widths) - 1, blocks + 1, params)
        layers += [norm(widths[-1], params), nn.SiLU()]
        for i in reversed(range(len(widths) - 1)):
            layers += [
                nn.ConvTranspose2d(widths[i + 1], widths[i], 2, 2),
                *_level(i, blocks, params),
            ]
        width = widths[0] * 3 // 2 // params.groups * params.groups  # sprites need more room
        self.tiles = nn.Sequential(
            *layers,
            nn.ConvTranspose2d(widths[0], width, 2),
            Places(width, COLUMNS),
            Pointwise(width, params),
            nn.SiLU(),
        )
        self.pixels = nn.Linear(width, UNIT * UNIT * 3)

    def forward(self, latents: Tensor) -> Tensor:
        return lay_out(self.pixels(self.tiles(latents).permute(0, 2, 3, 1)))
