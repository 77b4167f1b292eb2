"""Tokenizers whose codes are interpretable by construction, and one whose codes cannot be."""

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch.nn import functional as F

from rlclaims.envs.screen import FRAME
from rlclaims.iris.quantizer import lookup, nearest
from rlclaims.iris.tokenizer import to_images

KMEANS_ROUNDS = 20


class PatchTokenizer(nn.Module):
    """A latent is the pixels of one patch, `size` a side, and its code the nearest centre."""

    def __init__(self, centres: Tensor, size: int) -> None:
        super().__init__()
        self.codebook = nn.Buffer(centres)
        self.size, self.side, self.patches = size, FRAME // size, nn.PixelUnshuffle(size)

    def latents(self, frames: Tensor) -> Tensor:
        covered = self.side * self.size
        return self.patches(to_images(frames)[..., :covered, :covered])

    def encode(self, frames: Tensor) -> Tensor:
        return nearest(self.latents(frames), self.codebook)

    def render(self, latents: Tensor) -> Tensor:
        edge = FRAME % self.size  # black, as in the game
        return F.pad(F.pixel_shuffle(latents, self.size), (0, edge, 0, edge), value=-1)

    def cam_layers(self) -> dict[int, nn.Module]:
        return {self.side: self.patches}


def fit_patches(frames: np.ndarray, size: int, codes: int) -> PatchTokenizer:
    latents = PatchTokenizer(torch.empty(0), size).latents(torch.from_numpy(frames))
    vectors = latents.permute(0, 2, 3, 1).flatten(0, 2).numpy()
    return PatchTokenizer(torch.from_numpy(k_means(vectors, codes)), size)


def k_means(vectors: np.ndarray, centres: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    distinct, counts = np.unique(vectors, axis=0, return_counts=True)
    kmeans = KMeans(min(centres, len(distinct)), n_init=1, max_iter=KMEANS_ROUNDS, random_state=0)
    with threadpool_limits(1):  # threads would add up the centres in any order
        return kmeans.fit(distinct, sample_weight=counts).cluster_centers_


class Scrambled(nn.Module):
    """Another tokenizer's tokens, mixed by a fixed matrix modulo the number of codes.

    Together they hold the same information, and one alone holds next to none. A code is just its
    number. The matrix is a product of two unit triangular ones, so it always has an inverse.
    """

    def __init__(self, patches: PatchTokenizer) -> None:
        super().__init__()
        self.patches, self.codes, positions = patches, len(patches.codebook), patches.side**2
        self.codebook = nn.Buffer(torch.arange(float(self.codes))[:, None])
        draws = np.random.default_rng(0).integers(self.codes, size=(positions, positions))
        lower, upper = torch.from_numpy(draws).tril(-1), torch.from_numpy(draws).triu(1)
        unit = torch.eye(positions, dtype=torch.int64)
        self.mix = nn.Buffer((unit + lower) @ (unit + upper) % self.codes)
        self.unmix = nn.Buffer(self._inverse(upper) @ self._inverse(lower) % self.codes)

    def _inverse(self, strict: Tensor) -> Tensor:
        """Of 1 + N for a strictly triangular N: the series 1 − N + N² − …, which ends."""
        inverse = unit = torch.eye(len(strict), dtype=torch.int64)
        for _ in strict:
            inverse = (unit - strict @ inverse) % self.codes
        return inverse

    def _times(self, tokens: Tensor, matrix: Tensor) -> Tensor:
        return (tokens[..., None] * matrix).sum(1) % self.codes  # a GPU has no integer `@`

    def encode(self, frames: Tensor) -> Tensor:
        return self._times(self.patches.encode(frames), self.mix)

    def latents(self, frames: Tensor) -> Tensor:
        return lookup(self.encode(frames), self.codebook, self.patches.side)

    def render(self, latents: Tensor) -> Tensor:
        tokens = self._times(latents.flatten(1).round().long(), self.unmix)
        return self.patches.render(lookup(tokens, self.patches.codebook, self.patches.side))

    def cam_layers(self) -> dict[int, nn.Module]:
        return self.patches.cam_layers()
