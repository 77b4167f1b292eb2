"""3×3 convolutions on a CPU with a quarter of the multiplications.

This is Winograd's F(4×4, 3×3) (Lavin and Gray, arXiv 1509.09308): a 4×4 tile of the output is
Aᵀ[(G g Gᵀ) ⊙ (Bᵀ d B)]A, for a filter g and the 6×6 pixels d under the tile. PyTorch's own
convolution is direct, and already runs at the processor's peak.
"""

import numba
import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.forward_ad import unpack_dual

TILE, PATCH = 4, 6
BAND = 32  # rows of pixels at once, whose tiles stay in the cache
MIN_CHANNELS = 64  # with fewer, or with less than a band, the transforms cost what they save
B_T = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
G = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
G_TWICE = torch.from_numpy(np.kron(G, G)).float()
A_T = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32
)


@numba.njit(fastmath={"contract"}, inline="always")
def _mix(weights: np.ndarray, source: np.ndarray, stride: int, out: np.ndarray) -> None:
    """`out` becomes a weighted sum of six runs of `source`, `stride` apart."""
    for at in range(len(out)):
        total = np.float32(0)
        for run in range(PATCH):
            total += weights[run] * source[np.uint64(run * stride + at)]  # unsigned, for SIMD
        out[at] = total


@numba.njit(fastmath={"contract"})
def _spread(padded: np.ndarray, out: np.ndarray) -> None:
    """Bᵀ d B: the first rows of (H + 2, W + 2, C) -> (6, 6, rows / 4, W / 4, C)."""
    channels, line = padded.shape[2], np.empty(padded[0].size, np.float32)
    for y, i in np.ndindex(out.shape[2], PATCH):
        _mix(B_T[i], padded[TILE * y :].ravel(), len(line), line)
        for j, x in np.ndindex(PATCH, out.shape[3]):
            _mix(B_T[j], line[TILE * x * channels :], channels, out[i, j, y, x])


@numba.njit(fastmath={"contract"})
def _gather(products: np.ndarray, out: np.ndarray) -> None:
    """Aᵀ m A: (6, 6, rows / 4, W / 4, C) -> the first rows of (H, W, C)."""
    lines = np.empty((PATCH, products[0, 0, 0].size), np.float32)
    for y, i in np.ndindex(products.shape[2], TILE):
        for j in range(PATCH):
            start = (j * products.shape[2] + y) * lines.shape[1]
            _mix(A_T[i], products.ravel()[start:], products[0].size, lines[j])
        for x, j in np.ndindex(products.shape[3], TILE):
            source = lines.ravel()[x * out.shape[2] :]
            _mix(A_T[j], source, lines.shape[1], out[TILE * y + i, TILE * x + j])


def _suits(images: Tensor) -> bool:
    """PyTorch can't see into the kernels, so nothing may be differentiated, cast or traced."""
    if torch.compiler.is_compiling() or torch.jit.is_tracing() or torch.is_grad_enabled():
        return False
    plain = images.is_cpu and images.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    fits = all(side % BAND == 0 for side in images.shape[2:])
    return (
        plain and fits and images.shape[1] >= MIN_CHANNELS and unpack_dual(images).tangent is None
    )


def convolve(conv: nn.Conv2d, images: Tensor) -> Tensor:
    """`conv(images)`, for a 3×3 convolution with a bias that keeps the shape of its input.

    It may overwrite `images`.
    """
    if not _suits(images):
        return conv(images)
    _, channels, height, width = images.shape
    filters = G_TWICE @ conv.weight.permute(2, 3, 1, 0).reshape(9, -1)
    filters = filters.view(PATCH**2, channels, channels)
    tiles, products = images.new_empty(2, PATCH**2, BAND * width // TILE**2, channels)
    grid = PATCH, PATCH, BAND // TILE, width // TILE, channels
    spread, multiplied = tiles.numpy().reshape(grid), products.numpy().reshape(grid)
    padded = np.zeros((height + 2, width + 2, channels), np.float32)
    images = images.contiguous(memory_format=torch.channels_last)
    for image in images.permute(0, 2, 3, 1).numpy():
        padded[1:-1, 1:-1] = image
        for top in range(0, height, BAND):
            _spread(padded[top:], spread)
            torch.bmm(tiles, filters, out=products)
            products[PATCH + 1] += conv.bias  # at (1, 1), A has a 1 for every pixel of a tile
            _gather(multiplied, image[top:])
    return images
