import numpy as np
import pytest
import scipy.stats

from rlclaims import stats


def test_the_bootstrap_agrees_with_scipys():
    values = np.random.default_rng(0).exponential(size=60)
    expected = scipy.stats.bootstrap(
        [values], np.mean, method="percentile", rng=1
    ).confidence_interval
    assert stats.bootstrap(values) == pytest.approx((values.mean(), *expected), abs=0.02)


def test_cases_worked_by_hand():
    assert stats.interquartile_mean([0, 1, 2, 3, 4, 5, 6, 100]) == 3.5
    assert stats.probability_of_improvement([1, 3], [1, 2]).value == 2.5 / 4
    assert stats.proportion(10, 10) == pytest.approx((1, 0.025**0.1, 1))
    assert stats.pooled_mean(
        [1, np.nan, 4, 7], np.array([0, 0, 1, 1]), np.array([[1, 1], [2, 0]])
    ).tolist() == [4, 1]


def test_rank_correlation_equals_scipys_where_defined():
    first, second = np.random.default_rng(0).integers(9, size=(2, 1, 40)).astype(float)
    first[0, :5] = np.nan
    expected = scipy.stats.spearmanr(first[0, 5:], second[0, 5:]).statistic
    assert stats.rank_correlation(first, second) == pytest.approx([expected])
