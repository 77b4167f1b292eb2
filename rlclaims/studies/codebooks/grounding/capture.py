"""Does some code capture a concept (K10)?"""

import numpy as np

from rlclaims.stats import Estimate, estimate
from rlclaims.studies.codebooks.grounding.concepts import CONCEPTS, Grounding
from rlclaims.studies.codebooks.method.intervals import exact
from rlclaims.studies.codebooks.thresholds import CANDIDATES, FEWEST_EPISODES, LEVEL, PRECISE

MEASURES = "code", "precision", "gain", "episodes", "reach"


def capture(grounding: Grounding, name: str) -> dict[str, Estimate]:
    """`code` is the best of the candidates from the even episodes, and the next three are its own
    on the odd ones, at a level corrected for their number. `reach` is the precision of the
    supported code whose interval goes highest. "inventory" stands for any of its items.
    """
    family = np.flatnonzero(np.char.startswith(CONCEPTS, name))
    supported = np.flatnonzero(grounding.supported & grounding.held_episodes.astype(bool))
    found = [estimate([np.nan])] * len(MEASURES)
    if len(supported) and grounding.episodes_showing(family) >= FEWEST_EPISODES:
        found = [*_best_candidate(grounding, family), _reach(grounding, supported, family)]
    return {f"{name}_{measure}": each for measure, each in zip(MEASURES, found, strict=True)}


def _best_candidate(grounding: Grounding, family: np.ndarray) -> tuple[Estimate, ...]:
    margin = grounding.fit_margin[:, family]
    codes = np.argsort(-margin.max(axis=1), kind="stable")[:CANDIDATES]
    codes = codes[grounding.supported[codes]]
    own, alone = grounding.precision(codes, family[margin[codes].argmax(axis=1)])
    candidates = [
        (
            exact(code),
            estimate(precision, LEVEL / CANDIDATES),
            estimate(gain, LEVEL / CANDIDATES),
            exact(grounding.held_episodes[code]),
        )
        for code, precision, gain in zip(codes, own.T, (own - alone).T, strict=True)
    ]

    def merit(candidate: tuple[Estimate, ...]) -> tuple[bool, float]:
        _, precision, gain, episodes = candidate
        clears = np.nan_to_num(np.minimum(precision.low - PRECISE, gain.low), nan=-1)
        return episodes.value >= FEWEST_EPISODES, clears

    return max(candidates, key=merit)


def _reach(grounding: Grounding, codes: np.ndarray, family: np.ndarray) -> Estimate:
    each = (grounding.precision(codes, np.full_like(codes, concept))[0] for concept in family)
    found = (estimate(column) for own in each for column in own.T)
    return max(found, key=lambda precision: (precision.high, precision.value))
