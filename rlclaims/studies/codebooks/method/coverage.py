"""How many frames the interpretable codes and pairs reach (Appendix C and K7)."""

import numpy as np

from rlclaims.stats import Estimate, estimate, held_out, ratio
from rlclaims.studies.codebooks.method.consistency import null_test
from rlclaims.studies.codebooks.method.cooccurrence import top_pairs
from rlclaims.studies.codebooks.method.intervals import support
from rlclaims.studies.codebooks.method.measures import Measures, members
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.params import Analyze
from rlclaims.studies.codebooks.thresholds import TOP


def coverage(occurrences: Occurrences, found: Measures, params: Analyze) -> dict[str, Estimate]:
    """The held-out frames that hold a consistent code or top-ten pair of the other half.

    With no crops, no code could have been found consistent, and it is undefined.
    """
    held, rng = held_out(np.arange(occurrences.episodes)), np.random.default_rng([params.seed, 3])
    pool = members(found.pool, found.pool)
    own = pool.only(occurrences.keeps(found.pool) & ~held[pool.episode])
    test = null_test(
        found.vectors, own, pool, occurrences.codes, 1.0 * ~held[None], params.null_draws, rng
    )
    covered = occurrences.presence @ test.consistent[0].astype(int) > 0
    picked = top_pairs(occurrences.presence[~held[occurrences.episode]], TOP)
    for pair in picked[["first", "second"]].to_numpy():
        covered |= occurrences.together(*pair)
    weights = found.weights * held
    shares = ratio(weights @ occurrences.by_episode(covered), weights @ occurrences.by_episode())
    return {
        "coverage": estimate(shares if len(own.rows) else np.nan * shares),
        "coverage_episodes": min(support(own.episode), support(np.flatnonzero(held))),
    }
