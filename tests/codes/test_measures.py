"""Consistency, its null, clusters and co-occurrence: against plain versions and planted answers."""

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from rlclaims.stats import resampling_weights
from rlclaims.studies.codebooks.method import clusters, consistency
from rlclaims.studies.codebooks.method.consistency import Members, null_test
from rlclaims.studies.codebooks.method.cooccurrence import resampled_rates, top_pairs
from rlclaims.studies.codebooks.method.frequency import frequency
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.method.regions import map_correlations
from tests.plain.codes import mean_cosine

EPISODES = 12


def crops(rng, count=1500, codes=40):
    """Crops of an episode look alike, and each code keeps to a few episodes, but means nothing."""
    code = rng.choice(codes, count, p=(p := 1 / np.arange(1, codes + 1)) / p.sum())
    episode = (code + rng.integers(3, size=count)) % EPISODES
    vectors = 1 + rng.normal(size=(EPISODES, 24))[episode] + rng.normal(size=(count, 24))
    return vectors.astype(np.float32), Members(np.arange(count), code, episode, episode)


@pytest.mark.parametrize("resamples", [1, 5])  # fewer and more than a code has episodes
def test_scores_under_a_resample_equal_the_papers_on_repeated_episodes(resamples):
    rng, weights = np.random.default_rng(0), resampling_weights(EPISODES, resamples)
    vectors, members = crops(rng)
    test = null_test(vectors, members, members, 41, weights, 10, rng)
    streamed = consistency.consistency(vectors.__getitem__, members.rows, members.group, 41)
    assert streamed == pytest.approx(test.score[0], abs=1e-5, nan_ok=True)
    assert np.isnan(streamed[40])
    for row, counts in zip(test.score, weights.astype(int), strict=True):
        rows = np.repeat(members.rows, counts[members.episode])
        for code in set(members.group[rows]):
            assert row[code] == pytest.approx(
                mean_cosine(vectors[rows[members.group[rows] == code]]), abs=1e-5
            )


@pytest.mark.parametrize("margin", [0, consistency.MARGIN])
def test_the_null_flags_random_codes_no_more_often_than_its_level(margin, monkeypatch):
    monkeypatch.setattr(consistency, "MARGIN", margin)
    rng, tests = np.random.default_rng(1), []
    for _ in range(40):
        vectors, members = crops(rng)
        tests.append(null_test(vectors, members, members, 40, np.ones((1, EPISODES)), 40, rng))
    assert np.mean([test.p < 0.05 for test in tests]) < 0.06
    if margin:  # the rule itself, over whole codebooks; without it only each code's level is held
        assert np.mean([test.consistent.any() for test in tests]) <= 0.05
    assert np.nanmean([test.excess for test in tests]) == pytest.approx(0, abs=0.003)


def test_the_null_finds_planted_codes_and_only_those():
    rng = np.random.default_rng(2)
    vectors, members = crops(rng)
    for code in 5, 11:
        vectors[members.group == code] += 3 * rng.normal(size=24)
    test = null_test(vectors, members, members, 40, np.ones((1, EPISODES)), 40, rng)
    assert np.flatnonzero(test.consistent).tolist() == [5, 11]


def test_silhouettes_equal_scikit_learns():
    vectors, members = crops(np.random.default_rng(3), 300, 5)
    found = clusters.silhouettes(vectors, members.group, members.episode, np.ones((1, EPISODES)))
    each = silhouette_samples(vectors, members.group, metric="cosine")
    assert found[0] == pytest.approx([each[members.group == k].mean() for k in range(5)], abs=1e-4)


@pytest.mark.parametrize(
    ("counted", "rate", "top"), [("all", 2 / 2.5, 4 / 8), ("nonzero", 1 / 2, 4 / 7)]
)
def test_frequency_and_cooccurrence_by_hand(counted, rate, top):
    tokens, nonzero = np.array([[0, 1], [1, 0], [0, 0], [2, 2]]), np.ones((4, 2), bool)
    nonzero[1, 0] = False
    occurrences = Occurrences(tokens, nonzero, np.array([0, 0, 1, 1]), 2, 3, counted)
    pairs, weights = top_pairs(occurrences.presence, 10), np.ones((2, 2))
    assert pairs[["first", "second", "rate"]].to_numpy().tolist() == [[0, 1, rate]]
    assert resampled_rates(occurrences, pairs, weights)[0] == pytest.approx([rate])
    assert frequency(occurrences, weights)["top_share"].value == pytest.approx(top)


@pytest.mark.parametrize(("signal", "expected"), [(0, 0), (1, 0.5)])
def test_maps_correlate_within_a_code_only_if_it_has_a_region(signal, expected):
    rng = np.random.default_rng(4)
    tokens = rng.integers(30, size=(600, 4))
    maps = signal * rng.normal(size=(30, 8, 8))[tokens] + rng.normal(size=(600, 4, 8, 8))
    occurrences = Occurrences(
        tokens, np.ones((600, 4), bool), np.arange(600) % EPISODES, EPISODES, 30
    )
    within, between = map_correlations(
        occurrences, lambda f, p: maps[f, p], 20, np.ones((1, EPISODES)), rng
    )
    assert (within.mean(), between[0]) == pytest.approx((expected, 0), abs=0.03)
