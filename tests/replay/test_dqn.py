"""The compiled run, against PyTorch and the plain rules."""

import numpy as np
import pytest
import torch

from lightning_modules.dqn import train_seeds
from rlclaims.envs.grid import PAPER_GRIDS
from rlclaims.envs.waypoints import Waypoints, dynamics
from rlclaims.replay import ContrastiveReplay, priorities, rng, rules
from rlclaims.studies.cer import analysis, dqn, memory
from rlclaims.studies.cer.params import ALGORITHMS, Experiment, Learning
from tests.plain import replay as plain

SHORT = Experiment(grid=PAPER_GRIDS[2], epsilon_decay=0.97, episodes=60)
WORLD = dynamics(SHORT.grid)
STATES = len(WORLD.features)


def random_episodes(count, seed=0):
    """Each as states, actions, targets, and the compiled run's cells."""
    env, random = Waypoints(SHORT.grid), np.random.default_rng(seed)
    for _ in range(count):
        states, actions, prize = plain.play(env, lambda state: int(random.integers(4)))
        numbers = (states[:-1, None] == WORLD.features).all(axis=2).argmax(axis=1)
        yield (
            states,
            actions,
            plain.monte_carlo(len(actions), prize),
            (actions * STATES + numbers).astype(np.uint32),
        )


@pytest.mark.parametrize("leak", [0, 0.1])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_gradients_and_adam_equal_pytorchs_on_the_same_batches(algorithm, leak):
    net, buffers, settings = dqn.prepare(SHORT, algorithm, Learning(leak=leak), 3)
    model = plain.q_network(net.sizes, leak, net.weights)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for step, (_, _, targets, cells) in enumerate(random_episodes(12), start=1):
        dqn._remember(buffers, cells, targets, settings)
        slots, twin = np.empty(4096, np.uint32), buffers.random.copy()
        zeta, weights, held = 0, np.ones(4096), memory.size(buffers.main)
        if algorithm == "per":
            weights = priorities.draw(buffers.tree, held, 0.5, twin, slots)
        else:
            zeta = rules.draw_batch(held, memory.size(buffers.second), 0.4, twin, slots)
        assert zeta == 778 * bool(buffers.second.added)  # (0.25 − 0.15 × 0.4) × 4096
        drawn, goals = (
            np.append(
                getattr(buffers.second, name)[slots[:zeta]],
                getattr(buffers.main, name)[slots[zeta:]],
            )
            for name in ("cells", "targets")
        )
        actions, states = np.divmod(drawn.astype(np.int64), STATES)
        optimizer.zero_grad()
        loss, errors = plain.loss_and_errors(model, WORLD.features[states], actions, goals, weights)
        loss.backward()
        optimizer.step()
        dqn._update(net, buffers, 0.4, 0.5, step, settings)
        gradient = torch.cat([p.grad.flatten() for p in model.parameters()])
        np.testing.assert_allclose(net.gradient, gradient, rtol=1e-3, atol=2e-5)
        np.testing.assert_allclose(
            net.weights, torch.cat([p.data.flatten() for p in model.parameters()]), atol=1e-4
        )
        if algorithm == "per":
            np.testing.assert_allclose(
                buffers.tree[2**16 + slots], (abs(errors) + 1e-6) ** 0.6, atol=2e-3
            )
    assert bool(zeta) == algorithm.startswith("cer")


@pytest.mark.parametrize("contrast", ["recent", "random"])
@pytest.mark.parametrize("capacity", [700, 2**16])
def test_the_same_episodes_admit_the_same_samples(capacity, contrast):
    _, buffers, settings = dqn.prepare(
        SHORT, "cer", Learning(capacity=capacity, contrast=contrast), 0
    )
    main, public, second = (
        plain.Buffer(capacity, 4),
        ContrastiveReplay(capacity, seed=0),
        buffers.second,
    )
    for states, actions, targets, cells in random_episodes(80):
        for row in zip(states, actions, targets, strict=False):
            main.add(*row)
        public.add_episode(states, actions, targets)
        at, steps = (
            second.added[0],
            plain.admitted_steps(states, targets, main.targets[: len(main)]),
        )
        assert dqn._remember(buffers, cells, targets, settings).tolist() == cells[steps].tolist()
        kept = iter(np.arange(at, second.added[0]) % capacity)
        for t in steps:
            assert second.cells[next(kept)] == cells[t]
            others = main.contrasts(states[t], actions[t])
            if contrast == "random":
                others = np.flatnonzero(
                    ((main.states == states[t]).all(1) & (main.actions != actions[t]))[: len(main)]
                )
            if len(others):
                slot = next(kept)
                action, state = divmod(second.cells[slot], STATES)
                assert np.array_equal(WORLD.features[state], states[t])
                assert (action, second.targets[slot]) in [
                    (main.actions[o], np.float32(main.targets[o])) for o in others
                ]
        assert next(kept, None) is None
    assert second.added[0] > 100
    if contrast == "recent":
        slots, held = (
            np.arange(second.added[0])[-capacity:] % capacity,
            public.contrastive_samples(),
        )
        assert np.array_equal(held.targets.astype(np.float32), second.targets[slots])
        assert np.array_equal(held.actions, second.cells[slots] // STATES)


@pytest.mark.parametrize("discounted", [False, True])
def test_targets_are_the_papers_returns(discounted):
    settings = dqn.prepare(SHORT, "dqn", Learning(discount_terminal=discounted), 0)[2]
    first = -0.0199 + (9.9 if discounted else 10)
    assert dqn._targets(2, 10.0, settings) == pytest.approx([first, 9.99])
    assert dqn._targets(50, 2.0, settings) == pytest.approx(
        plain.monte_carlo(50, 2, 0.99, discounted)
    )


def test_a_greedy_episode_follows_the_environment():
    values, env = np.random.default_rng(0).random((4, STATES), np.float32), Waypoints(SHORT.grid)
    values[0, :56:8] = values[3, 120:128] = 2  # up to W1, then right along the top
    cells, prize = dqn._play(WORLD, values, 0.0, rng.stream(0, 0))
    states, actions, expected = plain.play(
        env, lambda s: values[:, (s == WORLD.features).all(1).argmax()].argmax()
    )
    assert (cells // STATES).tolist() == actions.tolist() == [0] * 7 + [3] * 7
    assert np.array_equal(WORLD.features[cells % STATES], states[:-1])
    assert prize == expected == 2


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_seed_does_not_depend_on_its_neighbours(algorithm):
    together, alone = (
        train_seeds(SHORT, algorithm, Learning(), s) for s in (range(3), range(2, 3))
    )
    np.testing.assert_equal(
        {k: v[2] for k, v in together.items()}, {k: v[0] for k, v in alone.items()}
    )
    assert not np.array_equal(*together["returns"][:2])


def test_it_learns_the_first_grid():
    experiment = Experiment(grid=PAPER_GRIDS[1], epsilon_decay=0.995, episodes=1000)
    greedy = train_seeds(experiment, "dqn", Learning(), range(900, 920))["greedy_return"]
    assert np.isclose(greedy, 9.86).sum() >= 5


def test_first_separated_by_hand():
    gaps = np.array([[0, 2, 2, 0, 2, 2, 2], [2, 2, 2, 0, 0, 0, 0], [2, 2, 1, 2, 2, 0, 2]])
    assert analysis.first_separated(gaps, lasting=3).tolist() == [4, 0, 7]
