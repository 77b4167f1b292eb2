"""The own-code share (K12): of all that the tokens tell about a tile, the part in its own code."""

import numpy as np
import torch

from rlclaims.codes.protocol import CodeTokenizer, Shape, decode
from rlclaims.envs.screen import COLUMNS, ROWS, TILES
from rlclaims.iris.health import psnr
from rlclaims.iris.quantizer import nearest
from rlclaims.stats import held_out, ratio
from rlclaims.studies.codebooks.controls.patches import k_means
from rlclaims.studies.codebooks.grounding import readout
from rlclaims.studies.codebooks.grounding.interventions import by_tile
from rlclaims.studies.codebooks.grounding.truth import Tokenized, Truth
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.thresholds import FEWEST_EPISODES, PREDICTED

CENTRES = 512
FITTED_TILES = 30_000  # at most, for k-means
AT_ONCE = 256  # frames


def reconstruct(
    tokenizer: CodeTokenizer, frames: np.ndarray, tokens: np.ndarray, shape: Shape
) -> np.ndarray:
    """uint8 frames. Those with the same tokens are decoded once, unless it has more codebooks."""
    keys = np.arange(len(tokens)) if hasattr(tokenizer, "other_codes") else tokens
    _, first, which = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    parts = np.split(first, range(AT_ONCE, len(first), AT_ONCE))
    decoded = (decode(tokenizer, tokens[part], shape, frames[part]) for part in parts)
    return np.concatenate([part.round().astype(np.uint8) for part in decoded])[which]


def _tile_centres(reconstructions: np.ndarray, fit: np.ndarray) -> np.ndarray:
    """(frames, 63): the k-means centre nearest to each tile's pixels."""
    tiles = by_tile(reconstructions)[:, :ROWS].reshape(len(fit), ROWS * COLUMNS, -1)
    seen = tiles[fit].reshape(-1, tiles.shape[2])
    seen = seen[subsample(len(seen), FITTED_TILES, np.random.default_rng(0))]
    centres = torch.from_numpy(k_means(seen.astype(np.float32), CENTRES))
    parts = torch.from_numpy(tiles).split(AT_ONCE)
    return torch.cat([nearest(part.mT[..., None], centres) for part in parts]).numpy()


def common_classes(truth: Truth) -> np.ndarray:
    """The tile classes that enough episodes of each half show."""
    shown = np.zeros((truth.episode.max() + 1, len(TILES)), bool)
    shown[truth.episode[:, None, None], truth.tiles] = True
    held = held_out(np.arange(len(shown)))
    return np.minimum(shown[held].sum(0), shown[~held].sum(0)) >= FEWEST_EPISODES


def own_code(tokenizer: CodeTokenizer, sample: Tokenized) -> dict[str, np.ndarray]:
    """Under each resample, on the odd episodes: the share, its three macro-F1s, and the PSNR."""
    frames, tokens, truth, shape, weights = sample
    held, reconstructions = held_out(truth.episode), reconstruct(tokenizer, frames, tokens, shape)
    own = readout.own_codes(tokens, shape)
    readers = {
        "position": np.zeros_like(own),
        "own_code": own,
        "decoded": _tile_centres(reconstructions, ~held),
    }
    classes = common_classes(truth)
    f1 = {
        name: readout.macro(readout.read_tiles(codes, truth, weights)[:, classes])
        for name, codes in readers.items()
    }
    told = f1["decoded"] - f1["position"]
    share = ratio(f1["own_code"] - f1["position"], told * (told[0] > PREDICTED))
    errors = [
        np.square(a / 255 - b / 255).mean() for a, b in zip(frames, reconstructions, strict=True)
    ]
    return {
        "psnr": psnr(np.array(errors)[held], truth.episode[held], weights),
        "own_code_share": share,
        **{f"{name}_f1": values for name, values in f1.items()},
    }
