"""Can the method see meaning where there is some? The positive control, put through all of it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import CodeTokenizer, check_tokenizer, encode
from rlclaims.envs.screen import UNIT
from rlclaims.stats import Estimate, estimate, held_out
from rlclaims.studies.codebooks.controls.patches import fit_patches
from rlclaims.studies.codebooks.grounding import readout
from rlclaims.studies.codebooks.grounding.concepts import Grounding, Truth, best_codes_table
from rlclaims.studies.codebooks.grounding.meaning import tracking
from rlclaims.studies.codebooks.method.measures import Measures

READER = "positive control"
FITTED_FRAMES = 1000


def positive_control(
    frames: np.ndarray,
    truth: Truth,
    codes: int,
    method: Callable[[CodeTokenizer], Measures],
    weights: np.ndarray,
    min_support: int,
) -> tuple[dict[str, pd.DataFrame], dict[str, Estimate]]:
    """`method` is the paper's, under the same `weights`."""
    fitted = frames[~held_out(truth.episode)]
    control = fit_patches(fitted[:: 1 + len(fitted) // FITTED_FRAMES], UNIT, codes)
    tokens, shape = encode(control, frames), check_tokenizer(control)
    f1 = readout.tile_f1(tokens, truth, shape, weights)
    grounding = Grounding(tokens, truth, shape, weights, min_support)
    (meanings, gains), found = grounding.meanings(), method(control)
    estimates = (
        found.estimates | {"macro_f1": estimate(readout.macro(f1))} | tracking(found.scores, gains)
    )
    columns = ["code", "crops", "consistency", "excess", "concept", "gain"]
    tables = {
        "f1": readout.f1_table({READER: f1}),
        "best_codes": best_codes_table({READER: grounding}),
        "codes": found.codes.merge(meanings)[columns],
    }
    return tables, {f"positive_{name}": each for name, each in estimates.items()}
