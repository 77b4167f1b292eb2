import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from rlclaims.envs.screen import COLUMNS, UNIT
from rlclaims.iris.quantizer import nearest
from rlclaims.iris.tile_autoencoder import lay_out
from rlclaims.iris.tokenizer import to_images


class TileTokenizer(nn.Module):
    """The positive control: one latent for each tile, its own pixels, quantized by k-means."""

    def __init__(self, frames: np.ndarray, codes: int) -> None:
        from sklearn.cluster import KMeans

        super().__init__()
        self.tiles = nn.PixelUnshuffle(UNIT)
        vectors = (
            self.latents(torch.from_numpy(frames[:: 1 + len(frames) // 1000]))
            .permute(0, 2, 3, 1)
            .flatten(0, 2)
            .numpy()
        )
        kmeans = KMeans(min(codes, len(vectors)), n_init=1, max_iter=20, random_state=0)
        with threadpool_limits(1):  # threads would add up the centres in any order
            centres = kmeans.fit(vectors).cluster_centers_
        self.codebook = nn.Parameter(torch.from_numpy(centres), requires_grad=False)

    def latents(self, frames: Tensor) -> Tensor:
        return self.tiles(to_images(frames)[..., : COLUMNS * UNIT, : COLUMNS * UNIT])

    def encode(self, frames: Tensor) -> Tensor:
        return nearest(self.latents(frames), self.codebook)

    def render(self, latents: Tensor) -> Tensor:
        return lay_out(latents.unflatten(1, (3, -1)).permute(0, 3, 4, 2, 1).flatten(3))

    def cam_layers(self) -> dict[int, nn.Module]:
        return {COLUMNS: self.tiles}
