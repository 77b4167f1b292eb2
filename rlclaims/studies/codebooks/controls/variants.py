"""Tokenizers built to differ from the plain one in one way."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlclaims.envs.screen import TILES, covering_tokens
from rlclaims.iris.params import TokenizerParams
from rlclaims.iris.tokenizer import Tokenizer, to_images


class LocalTokenizer(Tokenizer):
    """K8: the same encoder, run on each token's own patch alone. The decoder still sees all."""

    def latents(self, frames: Tensor) -> Tensor:
        side = self.params.side
        cells = to_images(frames).unflatten(3, (side, -1)).unflatten(2, (side, -1))
        patches = cells.permute(0, 2, 4, 3, 5, 1).flatten(0, 2).permute(0, 3, 1, 2)
        return self.encoder(patches).reshape(len(frames), side, side, -1).permute(0, 3, 1, 2)


def build(variant: str, params: TokenizerParams) -> Tokenizer:
    return (LocalTokenizer if variant == "local" else Tokenizer)(params)


class Alignment(nn.Module):
    """K9: cross-entropy of each true tile, read linearly from the code whose cell holds it."""

    covering: Tensor
    labels: Tensor

    def __init__(self, params: TokenizerParams, unseen: tuple[str, ...]) -> None:
        super().__init__()
        covering = torch.from_numpy(covering_tokens((params.side, params.side))[0])
        self.register_buffer("covering", covering)
        labels = [-100 if name in unseen else number for number, name in enumerate(TILES)]
        self.register_buffer("labels", torch.tensor(labels))
        self.weight = nn.Parameter(0.1 * torch.randn(len(covering), params.code_dim, len(TILES)))
        self.bias = nn.Parameter(torch.zeros(len(TILES), len(covering)))

    def forward(self, quantized: Tensor, tiles: Tensor) -> Tensor:
        codes = quantized.flatten(2)[:, :, self.covering]
        logits = torch.einsum("ndt,tdc->ntc", codes, self.weight).float() + self.bias.T
        return F.cross_entropy(logits.flatten(0, 1), self.labels[tiles.flatten().long()])
