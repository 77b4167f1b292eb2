"""All models side by side: `models.csv`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rlclaims.stats import Estimate, estimate

PLAIN = "codes_used", "psnr"
WITH_INTERVALS = (
    "own_code_share", "own_code_f1", "decoded_f1", "position_f1",
    "zero_share", "median_excess", "consistent_codes", "top_share", "top_rate", "coverage",
)  # fmt: skip
PAIRED = "own_code_share", "own_code_f1", "psnr"


def _columns(name: str, found: Estimate) -> dict[str, float]:
    return {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}


def models_table(
    tokens: Mapping[str, int],
    estimates: Mapping[str, Mapping[str, Estimate]],
    replicates: Mapping[str, Mapping[str, np.ndarray]],
) -> pd.DataFrame:
    """Each argument is by model. A `difference` is a model's value less the first model's, paired
    by resample. Measures that were not taken get no column.
    """
    rows, first = [], next(iter(replicates.values()))
    for model, found in estimates.items():
        row = {"model": model, "tokens": tokens[model]} | {n: found[n].value for n in PLAIN}
        for name in filter(found.__contains__, WITH_INTERVALS):
            row |= _columns(name, found[name])
        for name in PAIRED:
            row |= _columns(f"{name}_difference", estimate(replicates[model][name] - first[name]))
        rows.append(row)
    return pd.DataFrame(rows)
