"""Pairs, coverage, the null and the two hypotheses, on data whose answers were planted."""

import numpy as np
import pandas as pd
import pytest

from rlclaims.envs.screen import TILES
from rlclaims.stats import resampling_weights
from rlclaims.studies.codebooks.controls.hypotheses import hypotheses
from rlclaims.studies.codebooks.method.coverage import coverage
from rlclaims.studies.codebooks.method.measures import measure, members
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.method.pairs import pairs
from tests.profiles import sections

EPISODES, STEPS, CODES = 24, 50, 14
ALIKE = 7  # the one lone code whose crops look alike


def planted(large=()):
    """Each episode has four frames of each of ten lone codes, and five of the pair (10, 11), whose
    crops look alike. Its last five hold the pair (12, 13) if it is odd, and else code 0.

    The codes in `large` have large boxes, and so have a third of the others' crops. Large crops
    look alike, whatever their code.
    """
    rng, params = np.random.default_rng(0), sections("cpu")["analyze"]
    start = [[code, code] for code in range(10)] * 4 + [[10, 11]] * 5
    tokens = np.array((start + [[0, 0]] * 5 + start + [[12, 13]] * 5) * (EPISODES // 2))
    episode, code = np.arange(len(tokens)) // STEPS, tokens.ravel()
    is_large = np.isin(code, large) | (rng.random(len(code)) < bool(large) / 3)
    side = np.where(is_large, 60, 8)
    crops = pd.DataFrame(
        {"code": code, "height": side, "width": side, "top": 32 - side // 2, "left": 32 - side // 2}
    ).assign(
        frame=lambda c: c.index // 2,
        position=lambda c: c.index % 2,
        episode=episode.repeat(2),
        embedding=lambda c: c.index,
    )
    noise = np.where(is_large | np.isin(code, [ALIKE, 10, 11]), 0.1, 2)
    vectors = np.float32(1 + noise[:, None] * rng.normal(size=(len(code), 48)))
    occurrences = Occurrences(tokens, np.ones(tokens.shape, bool), episode, EPISODES, CODES)
    found = measure(
        occurrences,
        lambda frame, _: rng.random((len(frame), 4, 4)),
        crops,
        vectors.__getitem__,
        resampling_weights(EPISODES, 40),
        params,
    )
    return occurrences, crops, vectors, found, params


def test_the_top_pairs_are_the_planted_ones_and_only_the_first_is_consistent():
    occurrences, crops, vectors, found, params = planted()
    table, estimates = pairs(occurrences, crops, vectors.__getitem__, found, params)
    assert table[["first", "second", "rate", "coverage", "episodes"]].to_numpy().tolist() == [
        [10, 11, 1, 0.1, 24],
        [12, 13, 1, 0.05, 12],
    ]
    assert estimates["top_rate"].value == 1
    assert estimates["pair1_coverage"] == (0.1, 0.1, 0.1)
    assert estimates["pair2_coverage"].low < 0.05 < estimates["pair2_coverage"].high
    assert estimates["pair1_excess"].low > 0.2
    assert estimates["pair2_excess"].value < 0.1


def test_coverage_counts_only_what_the_even_episodes_pick():
    occurrences, _, _, found, params = planted()
    assert coverage(occurrences, found, params)["coverage"].value == (4 + 5) / STEPS


def test_the_null_clears_a_code_that_only_has_large_boxes():
    *_, found, _ = planted(large=[3])
    assert found.codes["consistency"][3] > found.codes["consistency"].median() + 0.1
    assert np.flatnonzero(found.codes["consistent"]).tolist() == [ALIKE, 10, 11]
    assert abs(found.codes["excess"][3]) < 0.05
    assert found.estimates["consistent_codes"].value == 3


def test_the_null_tells_the_sixteen_cells_apart():
    top, left = np.divmod(np.arange(32) % 16, 4)
    cells = pd.DataFrame({"top": 16 * top, "left": 16 * left, "episode": np.arange(32) // 16})
    cells = cells.assign(height=16, width=16, code=0)
    assert len(set(members(cells, cells).stratum)) == 32


def test_thinning_drops_whole_pairs_of_code_and_position_down_to_the_share():
    tokens = np.random.default_rng(0).integers(200, size=(5000, 4))
    whole = Occurrences(tokens, tokens % 2 == 0, np.arange(5000) // 500, 10, 200)
    thinned = whole.thinned(0.1, 0).nonzero
    assert thinned.mean() == pytest.approx(0.1, abs=0.002)
    assert not (thinned & ~whole.nonzero).any()
    assert pd.Series(thinned[:, 1]).groupby(tokens[:, 1]).nunique().max() == 1
    assert np.array_equal(whole.thinned(0.6, 0).nonzero, whole.nonzero)


def test_without_crops_there_is_no_coverage():
    occurrences, _, _, found, params = planted()
    found.pool, found.vectors = found.pool[:0], found.vectors[:0]
    assert np.isnan(coverage(occurrences, found, params)["coverage"].value)


def test_the_hypotheses_gains_are_paired_by_seed():
    unseen = np.isin(TILES, ["sand", "cow"])

    def seeds(f1_gain, psnr):
        return [
            {"f1": np.full((201, len(TILES)), level) + f1_gain, "psnr": np.full(201, psnr)}
            for level in (0.2, 0.3, 0.7)
        ]

    scored = {"plain": seeds(0, 20), "local": seeds(0.1, 19), "aligned": seeds(0.19 * ~unseen, 20)}
    table, gains = hypotheses(scored, ("sand", "cow"))
    assert gains["local_macro_f1_gain"] == pytest.approx([0.1] * 3)
    assert gains["local_psnr_gain"] == (-1, -1, -1)
    assert gains["aligned_macro_f1_gain"] == pytest.approx([0.17] * 3)  # 17 classes of 19
    assert gains["aligned_unseen_f1_gain"] == (0, 0, 0)
    plain = table.set_index(["variant", "measure"]).loc["plain", "macro_f1"]
    assert plain["value"] == pytest.approx(0.4)
    assert plain["low"] < 0.3 < 0.5 < plain["high"]
    assert plain["each_seed"] == "0.2 0.3 0.7"
