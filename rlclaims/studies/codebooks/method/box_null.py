"""Are a code's crops alike only because its boxes are?"""

import numpy as np
import pandas as pd

from rlclaims.envs.screen import FRAME
from rlclaims.stats import Estimate, estimate
from rlclaims.studies.codebooks.method.consistency import null_test
from rlclaims.studies.codebooks.method.measures import Measures, members
from rlclaims.studies.codebooks.params import Analyze


def box_null(found: Measures, params: Analyze) -> tuple[pd.DataFrame, dict[str, Estimate]]:
    """A second null, which also matches a box's size (by thirds) and its place (on a 3×3 grid)."""
    pool = found.pool
    area = (pool["height"] * pool["width"]).rank(pct=True).to_numpy()
    thirds = [
        area,
        *((pool[a] + pool[b] / 2) / FRAME for a, b in (("top", "height"), ("left", "width"))),
    ]
    stratum = pool["episode"].to_numpy(np.int64)
    for share in thirds:
        stratum = 3 * stratum + np.minimum(3 * np.asarray(share), 2).astype(int)
    matched, rng = members(pool, stratum), np.random.default_rng([params.seed, 1])
    test = null_test(
        found.vectors, matched, matched, len(found.codes), found.weights, params.null_draws, rng
    )
    consistent = test.consistent
    columns = pd.DataFrame({"box_excess": test.excess[0], "box_consistent": consistent[0]})
    return columns, {
        "median_box_excess": estimate(pd.DataFrame(test.excess).median(axis=1)),
        "box_consistent_codes": estimate(consistent.sum(axis=1)),
    }
