import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlclaims.replay import ContrastiveReplay, PrioritizedReplay, UniformReplay, percentiles
from tests.plain.replay import admitted_steps

KINDS = [UniformReplay, PrioritizedReplay, ContrastiveReplay]
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@quick
@given(
    st.integers(1, 30),
    st.sampled_from([0, 10, 33, 50]),
    st.lists(st.lists(st.integers(-5, 5), min_size=1, max_size=40), min_size=1, max_size=8),
)
def test_running_percentiles_equal_numpys(capacity, psi, episodes):
    heaps, seen = percentiles.percentiles(capacity, psi), []
    for targets in episodes:
        bounds = percentiles.update(heaps, len(seen), np.array(targets, float))
        seen += targets
        assert bounds == pytest.approx(np.percentile(seen[-capacity:], [psi, 100 - psi]))


@quick
@given(st.integers(1, 60), st.integers(0, 1000))
def test_admissions_follow_the_plain_rule_for_any_states(capacity, seed):
    rng, buffer = np.random.default_rng(seed), ContrastiveReplay(capacity, 0.7, contrast=False)
    seen, expected = [], []
    for steps in rng.integers(1, 20, 8):
        states, targets = rng.normal(size=(steps + 1, 3)), rng.normal(size=steps)
        buffer.add_episode(states, np.zeros(steps, int), targets)
        seen += list(targets)
        expected += list(targets[admitted_steps(states, targets, seen[-capacity:], 0.7)])
    assert buffer.contrastive_samples().targets.tolist() == expected[-capacity:]


@quick
@given(st.integers(1, 40), st.integers(0, 1000))
def test_a_tiny_tolerance_finds_the_same_contrasts_as_the_exact_lookup(capacity, seed):
    rng = np.random.default_rng(seed)
    buffers = [ContrastiveReplay(capacity, 0.5, 40, tolerance=t, seed=0) for t in (0, 1e-9)]
    for steps in rng.integers(1, 30, 8):
        episode = (
            rng.integers(3, size=(steps + 1, 2)),
            rng.integers(3, size=steps),
            rng.normal(size=steps),
        )
        for buffer in buffers:
            buffer.add_episode(*episode)
    np.testing.assert_equal(*(buffer.contrastive_samples() for buffer in buffers))


@pytest.mark.parametrize(("tolerance", "actions"), [(0, [1]), (0.1, [1, 0])])
def test_a_users_distance_and_tolerance_by_hand(tolerance, actions):
    buffer = ContrastiveReplay(psi=0, distance=lambda a, b: abs(b - a)[:, 1], tolerance=tolerance)
    buffer.add_episode([[0.05, 0], [3, 0], [4, 0], [4, 1], [5, 1]], [0, 0, 0, 0], [0, -1, 0, 1])
    buffer.add_episode([[0.0, 0], [0, 1], [9, 1]], [1, 2], [5, 5])
    assert buffer.contrastive_samples().actions.tolist() == actions


@pytest.mark.parametrize(("epsilon", "zeta"), [(1, 100), (0, 250)])
def test_the_contrastive_share_of_a_batch(epsilon, zeta):
    buffer, states = ContrastiveReplay(seed=0), np.append(np.arange(5000.0), 9999)[:, None]
    buffer.add_episode(states, np.zeros(5000, int), np.arange(5000))
    assert zeta <= (buffer.sample(1000, epsilon).targets == 4999).sum() <= zeta + 2


def test_priorities_set_the_chances_and_the_weights():
    buffer = PrioritizedReplay(5, alpha=0.5, beta=1, seed=0)
    buffer.add_episode(np.zeros((4, 1)), [0, 1, 2], [1, 4, 49])
    batch = buffer.sample(30)
    buffer.update_priorities(batch, batch.targets)
    buffer.add_episode(np.zeros((2, 1)), [3], [0])  # enters at the highest priority so far
    batch = buffer.sample(17_000)
    assert np.bincount(batch.actions) == pytest.approx([1000, 2000, 7000, 7000], abs=2)
    assert batch.weights == pytest.approx(1 / np.array([1, 2, 7, 7])[batch.actions], rel=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_newest_samples_are_drawn_and_a_seed_repeats(kind):
    batches = []
    for _ in range(2):
        buffer = kind(8, seed=1)
        buffer.add_episode(np.arange(21.0)[:, None], np.arange(20), np.zeros(20))
        batches.append(buffer.sample(500))
    assert set(batches[0].actions) == set(range(12, 20))
    assert np.array_equal(batches[0].states[:, 0], batches[0].actions)
    np.testing.assert_equal(*batches)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("episode", "message"),
    [
        (([[0], [1]], [0, 1], [0, 1]), r"states \(T \+ 1, D\)"),
        (([0, 1], [0], [0]), r"not \(2,\)"),
        (([[0]], [], []), "at least 1"),
        (([[0], [np.nan]], [0], [0]), "states hold NaN or infinity, first at step 1"),
        (([[0], [1]], [0], [np.inf]), "targets hold NaN"),
        (([[0], [1]], [0.5], [0]), "actions must be integers"),
        (([[0, 0], [1, 1]], [0], [0]), "states have 2 numbers; earlier ones 1"),
    ],
)
def test_bad_episodes_are_refused_and_change_nothing(kind, episode, message):
    buffer = kind()
    with pytest.raises(ValueError, match="the buffer is empty"):
        buffer.sample(4)
    buffer.add_episode([[0], [1]], [0], [1])
    with pytest.raises(ValueError, match=message):
        buffer.add_episode(*episode)
    assert len(buffer) == 1


@pytest.mark.parametrize("coordinate", range(9))
@pytest.mark.parametrize(("apart", "actions"), [(0.09, [1, 0]), (0.11, [1])])
def test_a_tolerance_counts_every_coordinate(coordinate, apart, actions):
    states = np.zeros((3, 9))
    states[1, coordinate], states[2] = apart, 5
    buffer = ContrastiveReplay(psi=50, tolerance=0.1)
    buffer.add_episode(states, [0, 1], [0.0, 1.0])
    assert buffer.contrastive_samples().actions.tolist() == actions


def test_a_distance_that_works_in_place_changes_nothing():
    def in_place(before, after):
        before -= after
        after[:] = 0
        return np.linalg.norm(before, axis=1)

    random = np.random.default_rng(0)
    buffers = ContrastiveReplay(seed=0), ContrastiveReplay(distance=in_place, seed=0)
    for _ in range(20):
        episode = random.integers(3, size=(9, 2)), random.integers(3, size=8), random.normal(size=8)
        for buffer in buffers:
            buffer.add_episode(*episode)
    np.testing.assert_equal(*(buffer.sample(500) for buffer in buffers))


@pytest.mark.parametrize("stray", [-1, 100, 2**40, "undrawn"])
def test_priorities_for_ids_that_were_never_issued_are_refused(stray):
    buffer = PrioritizedReplay(64, seed=0)
    buffer.add_episode(np.zeros((51, 1)), np.zeros(50, int), np.zeros(50))
    batch, untouched = buffer.sample(2), copy.deepcopy(buffer)
    stray = min(set(range(50)) - set(batch.ids)) if stray == "undrawn" else stray
    with pytest.raises(ValueError, match="never returned"):
        buffer.update_priorities(batch._replace(ids=np.array([batch.ids[0], stray])), [9, 9])
    np.testing.assert_equal(buffer.sample(99), untouched.sample(99))


def test_priorities_of_samples_that_have_left_are_skipped_and_huge_ones_are_safe():
    buffer = PrioritizedReplay(4, alpha=1, seed=0)
    buffer.add_episode(np.zeros((5, 1)), range(4), np.zeros(4))
    batch = buffer.sample(4)
    buffer.add_episode(np.zeros((3, 1)), [4, 5], np.zeros(2))
    buffer.update_priorities(batch, [50, 50, 3, 5])
    assert np.bincount(buffer.sample(1000).actions) == pytest.approx(
        [0, 0, 300, 500, 100, 100], abs=1
    )
    buffer.update_priorities(batch, [3e38] * 4)
    assert np.bincount(buffer.sample(1000).actions) == pytest.approx([0, 0, 500, 500], abs=1)


@pytest.mark.parametrize("kind", KINDS)
def test_adding_in_one_thread_while_sampling_in_another_keeps_rows_whole(kind):
    buffer, interval = kind(64, seed=0), sys.getswitchinterval()

    def add(episodes):
        for n in episodes:
            buffer.add_episode(np.full((41, 300), n), np.full(40, n), np.full(40, n))

    add([0])
    buffer.update_priorities(buffer.sample(1), [1])
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(1) as pool:
            adding, seen = pool.submit(add, range(1, 400)), set()
            while not adding.done() or len(seen) < 2:
                batch = buffer.sample(64)
                assert np.array_equal(batch.states[:, 0], batch.targets)
                assert np.array_equal(batch.actions, batch.ids // 40)
                buffer.update_priorities(batch, batch.targets)
                seen.update(batch.actions)
            adding.result()
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("kind", KINDS)
def test_a_pickled_buffer_carries_on_as_the_original_does(kind):
    random, buffers = np.random.default_rng(0), [kind(30, seed=0)]
    for n in range(12):
        episode = random.integers(3, size=(9, 2)), random.integers(3, size=8), random.normal(size=8)
        buffers += [pickle.loads(pickle.dumps(buffers[0]))] * (n == 6)
        for buffer in buffers:
            buffer.add_episode(*episode)
    np.testing.assert_equal(*(buffer.sample(200) for buffer in buffers))
