"""The tokenizer's convolutional encoder and decoder."""

from torch import Tensor, nn
from torch.nn import functional as F

from rlclaims.iris.params import TokenizerParams
from rlclaims.iris.precision import attend, for_attention
from rlclaims.iris.winograd import convolve


def norm(width: int, params: TokenizerParams) -> nn.GroupNorm:
    return nn.GroupNorm(params.groups, width, eps=1e-6)


def _conv3(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1)


def stem(stride: int, width: int) -> nn.Conv2d:
    return _conv3(3, width) if stride == 1 else nn.Conv2d(3, width, stride, stride)


class Residual(nn.Module):
    def __init__(self, width: int, params: TokenizerParams) -> None:
        super().__init__()
        self.norm1, self.conv1 = norm(width, params), _conv3(width, width)
        self.norm2, self.conv2 = norm(width, params), _conv3(width, width)

    def forward(self, x: Tensor) -> Tensor:
        hidden = convolve(self.conv1, F.silu(self.norm1(x), inplace=True))
        return convolve(self.conv2, F.silu(self.norm2(hidden), inplace=True)).add_(x)


class Upsample(nn.Conv2d):
    """Nearest neighbour ×2, then a 3×3 convolution.

    Each pixel is repeated, so neighbouring taps can be summed first. That leaves a transposed 4×4
    convolution of the small picture, with 4/9 of the multiplications.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3)

    def forward(self, x: Tensor) -> Tensor:
        taps = F.pad(self.weight, (1, 1, 1, 1))
        taps = taps[..., 1:] + taps[..., :-1]
        taps = taps[..., 1:, :] + taps[..., :-1, :]
        return F.conv_transpose2d(x, taps.flip(2, 3).transpose(0, 1), self.bias, 2, 1)


class Attention(nn.Module):
    def __init__(self, width: int, params: TokenizerParams) -> None:
        super().__init__()
        self.norm = norm(width, params)
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        places = self.norm(x).permute(0, 2, 3, 1)  # (N, h, w, C)
        q, k, v = for_attention(self.qkv(places)).flatten(1, 2)[:, None].chunk(3, dim=-1)
        mixed = attend(q, k, v).reshape(places.shape)
        return x + self.proj(mixed).permute(0, 3, 1, 2)


def _level(level: int, blocks: int, params: TokenizerParams) -> nn.Sequential:
    kinds = [Residual, Attention][: 1 + (params.resolutions[level] in params.attention_at)]
    return nn.Sequential(*(kind(params.channels[level], params) for kind in kinds * blocks))


def _middle(params: TokenizerParams) -> nn.Sequential:
    kinds = (Residual, Attention, Residual)
    return nn.Sequential(*(kind(params.channels[-1], params) for kind in kinds))


class Encoder(nn.Module):
    """(N, 3, 64, 64) -> (N, code_dim, side, side)."""

    def __init__(self, params: TokenizerParams) -> None:
        super().__init__()
        widths = params.channels
        self.stem = stem(params.stem, widths[0])
        self.levels = nn.ModuleList(
            _level(i, params.encoder_blocks, params) for i in range(len(widths))
        )
        self.downsample = nn.ModuleList(
            nn.Conv2d(widths[i], widths[i + 1], 3, stride=2) for i in range(len(widths) - 1)
        )
        self.middle = _middle(params)
        self.norm = norm(widths[-1], params)
        self.out = _conv3(widths[-1], params.code_dim)
        self.project = nn.Conv2d(params.code_dim, params.code_dim, 1)

    def forward(self, images: Tensor) -> Tensor:
        x = self.levels[0](self.stem(images))
        for downsample, level in zip(self.downsample, self.levels[1:], strict=True):
            x = level(downsample(F.pad(x, (0, 1, 0, 1))))
        return self.project(self.out(F.silu(self.norm(self.middle(x)))))


class Decoder(nn.Module):
    """The encoder's mirror. Level 0 is the finest in both."""

    def __init__(self, params: TokenizerParams) -> None:
        super().__init__()
        widths = params.channels
        self.project = nn.Conv2d(params.code_dim, params.code_dim, 1)
        self.stem = _conv3(params.code_dim, widths[-1])
        self.middle = _middle(params)
        self.levels = nn.ModuleList(
            _level(i, params.decoder_blocks, params) for i in range(len(widths))
        )
        self.upsample = nn.ModuleList(
            Upsample(widths[i + 1], widths[i]) for i in range(len(widths) - 1)
        )
        self.norm = norm(widths[0], params)
        self.out = _conv3(widths[0], 3 * params.stem**2)
        self.unstem = nn.PixelShuffle(params.stem)

    def forward(self, latents: Tensor) -> Tensor:
        x = self.levels[-1](self.middle(self.stem(self.project(latents))))
        for i in reversed(range(len(self.upsample))):
            x = self.levels[i](self.upsample[i](x))
        return self.unstem(self.out(F.silu(self.norm(x))))
