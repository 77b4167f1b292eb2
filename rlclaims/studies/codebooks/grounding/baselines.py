"""What grounding is compared with: position alone, an untrained encoder, and k-means on tiles."""

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import CodeTokenizer, check_tokenizer, encode
from rlclaims.envs.screen import UNIT
from rlclaims.stats import held_out
from rlclaims.studies.codebooks.controls.patches import fit_patches
from rlclaims.studies.codebooks.grounding import readout, sanity
from rlclaims.studies.codebooks.grounding.truth import Tokenized
from rlclaims.studies.codebooks.params import Ground

FITTED_FRAMES = 500  # about as many give a baseline its codes


def baselines(tokenizer: CodeTokenizer, sample: Tokenized, params: Ground) -> pd.DataFrame:
    """The F1 of each tile class for the model and for each baseline, all on these frames."""
    frames, tokens, truth, shape, weights = sample
    fitted = frames[~held_out(truth.episode)]
    fitted = fitted[:: 1 + len(fitted) // FITTED_FRAMES]
    tiles = fit_patches(fitted, UNIT, params.tile_codes)
    readers = {
        "model": (tokens, shape),
        "untrained": (encode(sanity.untrained(tokenizer, fitted, params.seed), frames), shape),
        "position alone": (np.zeros_like(tokens), shape),
        "k-means on tiles": (encode(tiles, frames), check_tokenizer(tiles)),
    }
    return readout.f1_table(
        {name: readout.tile_f1(own, truth, size, weights) for name, (own, size) in readers.items()}
    )
