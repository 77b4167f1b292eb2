"""The statistics, against SciPy's, cases worked by hand, and simulated runs."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from rlclaims import stats
from tests.docs import blocks

TRIALS = 2000
NOISE = 3 * np.sqrt(0.05 * 0.95 / TRIALS)  # three standard errors of a simulated 5%


def runs(random, chance, seeds, luck=None):
    """(TRIALS, seeds) of returns that are all or nothing. `luck` decides half of them."""
    draws = random.random((TRIALS, seeds))
    if luck is not None:
        draws = np.where(random.random(draws.shape) < 0.5, luck, draws)
    return 9 * (draws < chance) + random.uniform(0.6, 0.86, draws.shape)


def covered(truth, estimates):
    return np.mean([low <= truth <= high for _, low, high in estimates])


@pytest.mark.parametrize("alpha", [0.05, 0.01])
@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_t_intervals_equal_scipys(kind, alpha):
    a, b, c = (
        np.random.default_rng(n).exponential(n, size) for n, size in [(1, 9), (2, 9), (3, 4)]
    )
    for ours, theirs in [
        (stats.mean(kind(a), alpha), scipy.stats.ttest_1samp(a, 0)),
        (stats.difference(kind(a), kind(b), alpha), scipy.stats.ttest_rel(a, b)),
        (
            stats.difference(kind(a), kind(c), alpha, paired=False),
            scipy.stats.ttest_ind(a, c, equal_var=False),
        ),
    ]:
        assert ours[1:] == pytest.approx(theirs.confidence_interval(1 - alpha))


@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_the_probability_of_improvement_is_mann_and_whitneys_with_brunner_and_munzels_test(kind):
    random = np.random.default_rng(0)
    a, b = random.integers(1, 7, 25), random.integers(6, size=11)
    at_its_p = scipy.stats.brunnermunzel(a, b).pvalue
    found = stats.probability_of_improvement(kind(a), kind(b), at_its_p, paired=False)
    assert found.value == pytest.approx(scipy.stats.mannwhitneyu(a, b).statistic / (25 * 11))
    assert found.low == pytest.approx(0.5)


def test_the_bootstrap_agrees_with_scipys():
    values = np.random.default_rng(0).exponential(size=200)
    expected = scipy.stats.bootstrap([values], np.mean, method="percentile", rng=1)
    found = stats.bootstrap(pd.Series(values, index=range(5, 205)))
    assert found == pytest.approx((values.mean(), *expected.confidence_interval), abs=0.01)


def test_cases_worked_by_hand():
    assert stats.interquartile_mean([0, 1, 2, 3, 4, 5, 6, 100]) == 3.5
    assert stats.probability_of_improvement([1, 3], [1, 2]).value == 2.5 / 4
    assert stats.probability_of_improvement(range(10), [-1], paired=False) == (1, 0, 1)
    assert stats.bootstrap([3.0]) == stats.mean([3.0]) == (3, -np.inf, np.inf)
    assert stats.proportion(10, 10) == pytest.approx((1, 0.025**0.1, 1))
    assert stats.seeds_needed(0.5, 1) == 34  # Cohen's tables
    assert stats.seeds_needed(0, 1) == stats.seeds_needed(1e-12, 1) == np.inf
    assert stats.pooled_mean(
        [1, np.nan, 4, 7], np.array([0, 0, 1, 1]), np.array([[1, 1], [2, 0]])
    ).tolist() == [4, 1]


@pytest.mark.parametrize("compare", [stats.difference, stats.probability_of_improvement])
@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (range(10), [1], "`ours` has 10 values and `theirs` 1.*paired=False"),
        ([1, 2], [1, np.nan], "`theirs` holds NaN or infinity, first at position 1"),
        ([], [], "`ours` must be a row"),
        ([[1, 2]], [[1, 2]], r"not shape \(1, 2\)"),
        (["a"], [1], "`ours` must hold numbers"),
        (pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0]), "share index labels"),
    ],
)
def test_bad_samples_are_refused_by_name(compare, ours, theirs, message):
    with pytest.raises(ValueError, match=message):
        compare(ours, theirs)


@pytest.mark.parametrize("seeds", [30, 200])
@pytest.mark.parametrize(("first", "second"), [(0.5, 0.5), (0.8, 0.8), (0.75, 0.45), (0.2, 0.35)])
def test_intervals_cover_at_their_level_on_all_or_nothing_runs(first, second, seeds):
    """Where the two chances are equal, a miss tells two equal algorithms apart."""
    random = np.random.default_rng(seeds)
    luck, gain = random.random((TRIALS, seeds)), first - second
    pairs = list(zip(*(runs(random, p, seeds, luck) for p in (first, second)), strict=True))
    apart = zip(runs(random, first, seeds), runs(random, second, 2 * seeds), strict=True)
    for truth, estimates in [
        (9 * gain, [stats.difference(*pair) for pair in pairs]),
        (9 * gain, [stats.difference(*pair, paired=False) for pair in apart]),
        ((1 + gain) / 2, [stats.probability_of_improvement(*pair) for pair in pairs]),
    ]:
        assert covered(truth, estimates) == pytest.approx(0.95, abs=NOISE)


def test_ten_seeds_cover_less_which_is_why_they_get_no_verdict(monkeypatch):
    monkeypatch.setattr(stats, "DRAWS", 300)
    ten = runs(np.random.default_rng(0), 0.8, 10)
    by_t, by_bootstrap = (covered(7.93, map(each, ten)) for each in (stats.mean, stats.bootstrap))
    assert by_bootstrap <= by_t < 0.95 - NOISE


def test_the_seeds_needed_show_a_difference_as_often_as_promised():
    random, spread = np.random.default_rng(0), 9 * np.sqrt(0.7 * 0.3 + 0.55 * 0.45)
    seeds = stats.seeds_needed(9 * 0.15, spread)
    pairs = zip(runs(random, 0.7, seeds), runs(random, 0.55, seeds), strict=True)
    assert np.mean([stats.difference(*pair).low > 0 for pair in pairs]) == pytest.approx(
        0.8, abs=0.03
    )


def test_rank_correlation_equals_scipys_where_defined():
    first, second = np.random.default_rng(0).integers(9, size=(2, 1, 40)).astype(float)
    first[0, :5] = np.nan
    expected = scipy.stats.spearmanr(first[0, 5:], second[0, 5:]).statistic
    assert stats.rank_correlation(first, second) == pytest.approx([expected])


def test_the_manuals_example():
    exec(blocks("docs/statistics.md", "python")[0], names := {})
    assert 0 < names["gain"].low < 2 < names["gain"].high
    assert names["needed"] > 1000
