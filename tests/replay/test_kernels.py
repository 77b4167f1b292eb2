"""The buffers' compiled parts, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy.stats import chisquare, kstest

from rlclaims.replay import priorities, rng
from rlclaims.replay.powers import raise_to


@pytest.mark.parametrize("exponent", [0, 0.4, 0.6, 1])
def test_powers_equal_numpys(exponent):
    values = np.exp(np.random.default_rng(0).uniform(-30, 30, 10_001)).astype(np.float32)
    expected = values.astype(float) ** exponent
    raise_to(values, float(exponent))
    np.testing.assert_allclose(values, expected, rtol=5e-6)


@pytest.mark.parametrize("limit", [7, 40_000, 2**16, 3 * 2**28])
def test_draws_are_uniform_and_the_two_from_a_word_are_independent(limit):
    draws = np.empty(100_001, np.uint32)
    rng.fill_below(rng.stream(0, 0), limit, draws)
    sevenths = draws.astype(int) * 7 // limit
    assert chisquare(np.bincount(7 * sevenths[:50_000] + sevenths[50_000:-1])).pvalue > 0.001
    assert sevenths.max() == 6


def test_fractions_and_shuffles_are_uniform():
    random, fractions = rng.stream(0, 0), np.empty(10_001)
    rng.fill(random, fractions)
    assert kstest(fractions, "uniform").pvalue > 0.001
    shuffles = [rng.permutation(random, 4) for _ in range(5000)]
    counts = np.unique(shuffles, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("batch", [1, 2, 32, 4096])
@pytest.mark.parametrize(
    ("capacity", "size"), [(1, 1), (16, 16), (17, 17), (5000, 300), (2**16, 2**16), (10**5, 70_001)]
)
def test_the_sum_tree_draws_what_a_search_of_running_totals_does(capacity, size, batch):
    random, tree = np.random.default_rng(size), priorities.sum_tree(capacity)
    stream, held, slots = rng.stream(0, 0), np.ones(size), np.empty(batch, np.uint32)
    priorities.enter(tree, np.arange(size, dtype=np.uint32))
    for count in size, 5, size // 20 + 1:
        changed = random.permutation(size)[:count].astype(np.uint32)
        errors = (random.normal(size=len(changed)) ** 3).astype(np.float32)
        priorities.reprioritize(tree, changed, errors, 0.6)
        held[changed] = (abs(errors) + 1e-6) ** 0.6
        rng.fill(stream.copy(), fractions := np.empty(batch))
        weights = priorities.draw(tree, size, 0.7, stream, slots)
        points, ends = (np.arange(batch) + fractions) * held.sum() / batch, held.cumsum()
        slack = 3e-7 * held.sum()  # float32's rounding
        assert (ends[slots] - held[slots] - slack <= points).all()
        assert (points <= ends[slots] + slack).all()
        np.testing.assert_allclose(weights, (held[slots].min() / held[slots]) ** 0.7, rtol=1e-5)
