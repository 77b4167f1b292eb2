"""The compiled run, against PyTorch and the plain rules."""

from functools import partial

import numpy as np
import pytest
import torch
from scipy.stats import ks_2samp

from lightning_modules.dqn import train_seeds
from rlclaims.envs.grid import PAPER_GRIDS, Grid
from rlclaims.envs.waypoints import Waypoints, dynamics
from rlclaims.replay import ContrastiveReplay, priorities, rng
from rlclaims.studies.cer import dqn, learner, network, tally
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
            learner.monte_carlo(len(actions), float(prize), 0.99, False),
            (actions * STATES + numbers).astype(np.uint32),
        )


def prepare(algorithm, seed=3, grid=SHORT.grid, **changes):
    learning = Learning(**changes)
    agent = learner.learner(grid, learning, seed)
    return agent, *dqn.replay(agent, algorithm, learning, seed)


def flat(tensors):
    return torch.cat([tensor.detach().flatten() for tensor in tensors])


@pytest.mark.parametrize(
    ("algorithm", "changes"),
    [
        *((algorithm, {"leak": leak}) for algorithm in ALGORITHMS for leak in (0, 0.1)),
        ("dqn", {"hidden": (5, 9, 3)}),
        ("dqn", {"grid": Grid(size=3, only_w1=10, timeout=9), "batch": 101}),
        ("cer", {"initial_weights": "glorot"}),
        ("cer", {"targets": "one_step", "batch": 256}),
        ("dqn", {"targets": "one_step", "batch": 256, "grid": PAPER_GRIDS[4]}),
        ("per", {"targets": "one_step", "batch": 256, "grid": PAPER_GRIDS[1]}),
        ("cer", {"minibatch": 32, "batch": 128}),
        ("per", {"minibatch": 20, "batch": 90}),
    ],
)
def test_gradients_and_adam_equal_pytorchs_on_the_same_batches(algorithm, changes):
    agent, buffers, settings = prepare(algorithm, **changes)
    model = plain.q_network(agent.net.sizes, changes.get("leak", 0), agent.net.weights)
    optimizer, size = torch.optim.Adam(model.parameters(), 0.01), settings.batch
    for _ in range(12):
        cells, end = learner.play(agent, 1.0)
        targets = learner.monte_carlo(len(cells), agent.world.prize[end], 0.99, False)
        dqn.remember(buffers, cells, targets, settings)
        slots, batch, weights = dqn.draw(buffers, 0.4, 0.5, settings)
        zeta = int(0.19 * size) * algorithm.startswith("cer")  # 0.25 − 0.15 × 0.4
        assert np.array_equal(batch[:zeta], buffers.second.samples[slots[:zeta]]) or not zeta
        assert np.array_equal(batch[zeta:], buffers.main.samples[slots[zeta:]])
        actions, numbers = np.divmod(batch["cell"].astype(np.int64), agent.policy.columns)
        states, goals = agent.world.features[numbers], batch["target"].copy()
        if "targets" in changes:
            goals = plain.one_step(model, changes.get("grid", SHORT.grid), states, actions)
        order, step = rng.permutation(agent.shuffling.copy(), size), changes.get("minibatch", size)
        expected = np.empty(size)
        for part in np.split(order, range(step, size, step)):
            optimizer.zero_grad()
            loss, expected[part] = plain.loss_and_errors(
                model, states[part], actions[part], goals[part], weights[part]
            )
            loss.backward()
            optimizer.step()
        errors = learner.learn(agent, batch, weights)
        np.testing.assert_allclose(errors, expected, atol=2e-3)
        gradient = flat(p.grad for p in model.parameters())
        np.testing.assert_allclose(agent.net.gradient * 2 / len(part), gradient, 1e-3, 2e-5)
        np.testing.assert_allclose(agent.net.weights, flat(model.parameters()), atol=1e-4)
        if algorithm == "per":
            priorities.reprioritize(buffers.tree, slots, errors, 0.6)
            last = dict(zip(slots, (abs(expected) + 1e-6) ** 0.6, strict=True))
            np.testing.assert_allclose(buffers.tree.nodes[[*last]], [*last.values()], atol=2e-3)


def test_one_step_targets_reach_the_goals_prize():
    agent = prepare("dqn", targets="one_step")[0]
    model = plain.q_network(agent.net.sizes, 0, agent.net.weights)
    batch = np.zeros(4 * STATES, learner.SAMPLE)
    batch["cell"] = np.arange(4 * STATES)
    actions, numbers = np.divmod(np.arange(4 * STATES), STATES)
    expected = plain.one_step(model, SHORT.grid, WORLD.features[numbers], actions)
    learner.learn(agent, batch, np.ones(len(batch), np.float32))
    np.testing.assert_allclose(batch["target"], expected, atol=1e-5)
    assert {0.99, 1.99, 9.99} < set(expected.round(6))


def test_glorot_starts_as_pytorchs_xavier_does():
    ours = np.stack([prepare("dqn", s, initial_weights="glorot")[0].net.weights for s in range(40)])
    model = plain.q_network([4, 32, 8, 4])
    torch.manual_seed(0)
    edges = np.cumsum([p.numel() for p in model.parameters()])[:-1]
    for drawn, parameter in zip(np.split(ours, edges, axis=1), model.parameters(), strict=True):
        if parameter.ndim == 1:
            assert not drawn.any()
        else:
            theirs = flat(torch.nn.init.xavier_uniform_(parameter).clone() for _ in range(40))
            assert ks_2samp(drawn.ravel(), theirs).pvalue > 0.001


def test_warm_up_waits_for_a_whole_batch():
    run = dqn.train(SHORT, "dqn", Learning(warm_up=True, batch=1000), 0)
    prizes = np.append(SHORT.grid.prizes, 0)[run["endings"]]
    held = np.cumsum(np.round((prizes - run["returns"]) / 0.01))
    start = learner.learner(SHORT.grid, Learning(), 0)
    values = network.action_rows(start.policy.outputs, STATES)[learner.probes(SHORT.grid, STATES)]
    assert np.array_equal((run["action_values"] != values).any(axis=1), held >= 1000)
    assert held[0] < 1000 < held[-1]


def test_a_reading_may_change_the_timeout_and_the_decay():
    changed = Learning(timeout=20, epsilon_decay=0.9, length=0.5)
    grid = Grid(size=8, only_w1=2, only_w2=2, both=10, timeout=20)
    np.testing.assert_equal(
        dqn.train(SHORT, "cer", changed, 0),
        dqn.train(Experiment(grid=grid, epsilon_decay=0.9, episodes=30), "cer", Learning(), 0),
    )


@pytest.mark.parametrize("capacity", [1, 7, 300])
@pytest.mark.parametrize("psi", [1, 10, 50])
def test_counted_percentiles_equal_numpys(capacity, psi):
    random, seen = np.random.default_rng(capacity), []
    counted = tally.tally(capacity, psi, values := random.normal(size=30))
    for steps in random.integers(1, 40, 40):
        targets = random.choice(values, steps)
        bounds = tally.update(counted, len(seen), targets)
        seen += list(targets)
        assert bounds == pytest.approx(np.percentile(seen[-capacity:], [psi, 100 - psi]))


@pytest.mark.parametrize("contrast", ["recent", "random"])
@pytest.mark.parametrize("capacity", [700, 2**16])
def test_the_same_episodes_admit_the_same_samples(capacity, contrast):
    _, buffers, settings = prepare("cer", 0, capacity=capacity, contrast=contrast)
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
        assert dqn.remember(buffers, cells, targets, settings).tolist() == cells[steps].tolist()
        kept = iter(np.arange(at, second.added[0]) % capacity)
        for t in steps:
            assert second.samples["cell"][next(kept)] == cells[t]
            others = main.contrasts(states[t], actions[t])
            if contrast == "random":
                others = np.flatnonzero(
                    ((main.states == states[t]).all(1) & (main.actions != actions[t]))[: len(main)]
                )
            if len(others):
                slot = next(kept)
                action, state = divmod(second.samples["cell"][slot], STATES)
                assert np.array_equal(WORLD.features[state], states[t])
                assert (action, second.samples["target"][slot]) in [
                    (main.actions[o], np.float32(main.targets[o])) for o in others
                ]
        assert next(kept, None) is None
    assert second.added[0] > 100
    if contrast == "recent":
        slots, held = (
            np.arange(second.added[0])[-capacity:] % capacity,
            public.contrastive_samples(),
        )
        assert np.array_equal(held.targets.astype(np.float32), second.samples["target"][slots])
        assert np.array_equal(held.actions, second.samples["cell"][slots] // STATES)


@pytest.mark.parametrize("discounted", [False, True])
def test_targets_are_the_papers_returns(discounted):
    first = -0.0199 + (9.9 if discounted else 10)
    assert learner.monte_carlo(2, 10.0, 0.99, discounted) == pytest.approx([first, 9.99])
    assert learner.monte_carlo(50, 2.0, 0.99, discounted) == pytest.approx(
        plain.monte_carlo(50, 2, 0.99, discounted)
    )


def test_a_greedy_episode_follows_the_environment():
    values, env = np.random.default_rng(0).random((4, STATES), np.float32), Waypoints(SHORT.grid)
    values[0, :56:8] = values[3, 120:128] = 2  # up to W1, then right along the top
    agent = prepare("dqn")[0]
    network.action_rows(agent.policy.outputs, STATES)[:] = values.ravel()
    cells, end = learner.play(agent, 0.0)
    states, actions, expected = plain.play(
        env, lambda s: values[:, (s == WORLD.features).all(1).argmax()].argmax()
    )
    assert (cells // STATES).tolist() == actions.tolist() == [0] * 7 + [3] * 7
    assert np.array_equal(WORLD.features[cells % STATES], states[:-1])
    assert WORLD.prize[end] == expected == 2


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_seed_does_not_depend_on_its_neighbours(algorithm):
    together, alone = (
        train_seeds(partial(dqn.train, SHORT, algorithm, Learning()), s)
        for s in (range(3), range(2, 3))
    )
    np.testing.assert_equal(
        {k: v[2] for k, v in together.items()}, {k: v[0] for k, v in alone.items()}
    )
    assert not np.array_equal(*together["returns"][:2])


def test_it_learns_the_first_grid():
    experiment = Experiment(grid=PAPER_GRIDS[1], epsilon_decay=0.995, episodes=1000)
    greedy = [dqn.train(experiment, "dqn", Learning(), s)["greedy_return"] for s in range(900, 920)]
    assert np.isclose(greedy, 9.86).sum() >= 5
