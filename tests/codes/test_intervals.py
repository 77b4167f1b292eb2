"""The intervals of counts and maxima cover, on simulated studies.

A count or a maximum depends on the amount of data. So the value to cover is the one that a study
of this size typically gives: the median over the simulated ones.
"""

import numpy as np
import pandas as pd
import pytest

from rlclaims.codes.protocol import Shape
from rlclaims.stats import resampling_weights
from rlclaims.studies.codebooks.grounding.concepts import Grounding
from rlclaims.studies.codebooks.grounding.truth import Truth
from rlclaims.studies.codebooks.method.frequency import frequency
from rlclaims.studies.codebooks.method.measures import measure
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.method.pairs import pairs
from tests.profiles import sections

STUDIES, EPISODES, STEPS, CODES, WIDTH = 60, 40, 16, 30, 12
PARAMS = sections("cpu", "analyze.null_draws=10")["analyze"]
WORLD = np.random.default_rng(0)
CHANCES = np.append(np.ones(8), 0.6 ** np.arange(CODES - 8))  # near ties at the top, a rare tail
LOOKS = (
    WORLD.normal(size=(CODES, WIDTH)) * np.linspace(0.3, 3, CODES)[WORLD.permutation(CODES), None]
)


def many_codes(rng):
    """Frequency needs a codebook as large as a healthy model's, or its top ten are half of it."""
    chances = rng.dirichlet(20 / (10 + np.arange(150)), EPISODES)
    tokens = np.concatenate([rng.choice(150, (STEPS, 16), p=own) for own in chances])
    return Occurrences(tokens, tokens >= 0, np.arange(len(tokens)) // STEPS, EPISODES, 150)


def study(seed):
    """Each episode favours some codes, as frames that are near copies do."""
    rng, weights = np.random.default_rng(seed), resampling_weights(EPISODES, 100, seed)
    chances = rng.dirichlet(3 * CHANCES, EPISODES)
    tokens = np.concatenate([rng.choice(CODES, (STEPS, 2), p=own) for own in chances])
    episode, code = np.arange(len(tokens)) // STEPS, tokens.ravel()
    occurrences = Occurrences(tokens, np.ones(tokens.shape, bool), episode, EPISODES, CODES)
    frame, position = np.divmod(np.arange(len(code)), 2)
    crops = pd.DataFrame({"code": code, "frame": frame, "position": position}).assign(
        episode=episode[frame], embedding=lambda c: c.index, top=0, left=0, height=8, width=8
    )
    vectors = np.float32(3 + LOOKS[code] + 1.5 * rng.normal(size=(len(code), WIDTH)))
    found = measure(
        occurrences,
        lambda f, _: rng.random((len(f), 2, 2)),
        crops,
        vectors.__getitem__,
        weights,
        PARAMS,
    )
    tiles = np.broadcast_to(tokens[:, :1, None] // 2, (len(tokens), 7, 9))  # two codes a class
    truth = Truth(tiles, np.zeros((len(tokens), 16)), episode)
    grounding = Grounding(tokens, truth, Shape(CODES, (1, 2)), weights, 1)
    return (
        found.estimates
        | frequency(many_codes(rng), weights)
        | pairs(occurrences, crops, vectors.__getitem__, found, PARAMS)[1]
        | {"shared_classes": grounding.shared_classes(np.arange(19) < 6)}
    )


@pytest.fixture(scope="module")
def studies():
    return [study(seed) for seed in range(STUDIES)]


@pytest.mark.parametrize(
    "name",
    [
        "codes_with_maps",
        "consistent_codes",
        "clustered_codes",
        "top_share",
        "top_ten_over_median",
        "top_rate",
        "shared_classes",
    ],
)
def test_the_interval_covers(studies, name):
    value, low, high = np.array([found[name] for found in studies]).T
    assert value.std() > 0
    typical = np.median(value)
    assert np.mean((low <= typical) & (typical <= high)) >= 0.9  # 95%, less two standard errors
    assert np.median(high - low) < 12 * value.std()
