"""One run of Algorithm 1: DQN on Monte-Carlo targets, with any of the four kinds of replay."""

from typing import NamedTuple

import numpy as np

from rlclaims.envs.grid import DOWN, RIGHT, STEP_REWARD, UP, Grid
from rlclaims.envs.waypoints import Dynamics, dynamics
from rlclaims.replay import percentiles, priorities, rng, rules
from rlclaims.replay.compiled import kernel
from rlclaims.studies.cer import memory, network
from rlclaims.studies.cer.params import Algorithm, Experiment, Learning

ACTING, NOISE = 0, 2  # a seed's random streams, beside `rng.REPLAY` and `network.WEIGHTS`
CHECKPOINTS = 50  # times in a run at which the second buffer's contents are counted


class _Settings(NamedTuple):
    prioritized: bool
    contrastive: bool
    contrast: int
    noise: bool
    waypoints_only: bool
    discount_terminal: bool
    step_reward: float
    epsilon_decay: float
    gamma: float
    learning_rate: float
    leak: np.float32
    alpha: float
    beta: float
    delta: float
    batch: int
    updates: int


class _Network(NamedTuple):
    sizes: np.ndarray
    weights: np.ndarray
    moments: np.ndarray
    gradient: np.ndarray
    units: np.ndarray
    slopes: np.ndarray


class _Buffers(NamedTuple):
    main: memory.Table
    second: memory.Table
    heaps: percentiles.Percentiles
    tree: np.ndarray
    moves: np.ndarray  # by cell: Δ
    sets_flag: np.ndarray  # by cell
    random: np.ndarray
    noise: np.ndarray


class _Record(NamedTuple):
    returns: np.ndarray  # (episodes,)
    action_values: np.ndarray  # (episodes, 4): at the probes, after each episode's updates
    probes_held: np.ndarray  # (episodes,): the first two probes are both in the second buffer
    waypoint_share: np.ndarray  # (CHECKPOINTS,): of the second buffer
    admitted: np.ndarray  # (2,): steps admitted, and those of them that set a flag


def probes(grid: Grid) -> np.ndarray:
    """Experiment 5's cells: up and right from below W1 before it, right and down from beside it."""
    top, states = grid.size - 1, grid.size**2 * len(grid.prizes)
    before, after = grid.state(0, top - 1), grid.state(1, top, flags=1)
    return np.array([UP, RIGHT, RIGHT, DOWN]) * states + [before, before, after, after]


@kernel
def _play(
    world: Dynamics, values: np.ndarray, epsilon: float, random: np.ndarray
) -> tuple[np.ndarray, float]:
    """An ε-greedy episode: its cells, and its terminal reward."""
    cells, state = np.empty(world.timeout, np.uint32), 0
    for step in range(world.timeout):
        action = 0
        if rng.uniform(random) < epsilon:
            action = rng.below(random, 4)
        else:
            for other in range(1, 4):
                action = other if values[other, state] > values[action, state] else action
        cells[step] = action * values.shape[1] + state
        state = world.successor[state, action]
        if world.goal[state]:
            return cells[: step + 1], world.prize[state]
    return cells, 0.0


@kernel
def _targets(steps: int, prize: float, settings: _Settings) -> np.ndarray:
    """Section II-A's return, in which the terminal reward is not discounted."""
    targets, costs = np.empty(steps), 0.0
    for step in range(steps - 1, -1, -1):
        costs = settings.step_reward + settings.gamma * costs
        targets[step] = costs + prize
        prize *= settings.gamma if settings.discount_terminal else 1
    return targets


@kernel
def _remember(
    buffers: _Buffers, cells: np.ndarray, targets: np.ndarray, settings: _Settings
) -> np.ndarray:
    """Store an episode, and return the cells admitted to the second buffer."""
    first = buffers.main.added[0]
    slots = memory.extend(buffers.main, cells, targets)
    if settings.prioritized:
        priorities.enter(buffers.tree, slots)
    if not settings.contrastive:
        return cells[:0]
    moves = buffers.moves[cells]
    if settings.noise:
        rng.fill(buffers.noise, 1, moves)
    bounds = percentiles.update(buffers.heaps, first, targets)
    steps = rules.admit(moves, targets, settings.delta, bounds)
    if settings.waypoints_only:
        steps = steps[buffers.sets_flag[cells[steps]]]
    memory.keep(
        buffers.main,
        buffers.second,
        cells[steps],
        targets[steps],
        settings.contrast,
        buffers.random,
    )
    return cells[steps]


@kernel
def _add_errors(
    buffer: memory.Table, slots: np.ndarray, weights: np.ndarray, net: _Network, errors: np.ndarray
) -> None:
    """Add each sample's share of the weighted squared error's slope to its cell."""
    cells, targets = buffer.cells, buffer.targets
    values, slopes = net.units[-4:].reshape(-1), net.slopes[-4:].reshape(-1)
    for i in range(len(slots)):
        cell = cells[slots[i]]
        errors[i] = error = values[cell] - targets[slots[i]]
        slopes[cell] += weights[i] * error


@kernel
def _update(
    net: _Network, buffers: _Buffers, epsilon: float, beta: float, step: int, settings: _Settings
) -> None:
    main, second, batch = buffers.main, buffers.second, settings.batch
    slots, errors, zeta = np.empty(batch, np.uint32), np.empty(batch, np.float32), 0
    if settings.prioritized:
        weights = priorities.draw(buffers.tree, memory.size(main), beta, buffers.random, slots)
    else:
        weights = np.ones(batch, np.float32)
        zeta = rules.draw_batch(
            memory.size(main), memory.size(second), epsilon, buffers.random, slots
        )
    net.slopes.reshape(-1)[:] = 0
    _add_errors(second, slots[:zeta], weights, net, errors)
    _add_errors(main, slots[zeta:], weights, net, errors)
    if settings.prioritized:
        priorities.reprioritize(buffers.tree, slots, errors, settings.alpha)
    network.backward(net.weights, net.sizes, settings.leak, net.units, net.slopes, net.gradient)
    for i in range(len(net.gradient)):
        net.gradient[i] *= 2 / batch
    network.adam(net.weights, net.gradient, net.moments, step, settings.learning_rate)
    network.forward(net.weights, net.sizes, settings.leak, net.units)


@kernel
def _train(
    world: Dynamics,
    net: _Network,
    buffers: _Buffers,
    settings: _Settings,
    acting: np.ndarray,
    watched: np.ndarray,
    record: _Record,
) -> float:
    """Fills the record, and returns the greedy return."""
    values, counts = net.units[-4:], buffers.second.counts
    flag_cells, episodes, epsilon = np.flatnonzero(buffers.sets_flag), len(record.returns), 1.0
    for episode in range(episodes):
        cells, prize = _play(world, values, epsilon, acting)
        admitted = _remember(buffers, cells, _targets(len(cells), prize, settings), settings)
        beta = settings.beta + (1 - settings.beta) * episode / (episodes - 1)
        for update in range(settings.updates):
            _update(net, buffers, epsilon, beta, episode * settings.updates + update + 1, settings)
        epsilon *= settings.epsilon_decay

        record.returns[episode] = prize + settings.step_reward * len(cells)
        for i in range(4):
            record.action_values[episode, i] = values.reshape(-1)[watched[i]]
        record.probes_held[episode] = counts[watched[0]] > 0 and counts[watched[1]] > 0
        record.admitted[0] += len(admitted)
        record.admitted[1] += buffers.sets_flag[admitted].sum()
        share = counts[flag_cells].sum() / max(memory.size(buffers.second), 1)
        record.waypoint_share[episode * CHECKPOINTS // episodes :] = share
    cells, prize = _play(world, values, 0.0, acting)
    return prize + settings.step_reward * len(cells)


def prepare(
    experiment: Experiment, algorithm: Algorithm, learning: Learning, seed: int
) -> tuple[_Network, _Buffers, _Settings]:
    """A run before its first episode."""
    world = dynamics(experiment.grid)
    states, inputs = world.features.shape
    sizes = np.array([inputs, *learning.hidden, 4])
    weights = network.initial_weights(sizes, seed)
    units = np.zeros((sizes.sum(), states), np.float32)
    units[:inputs] = world.features.T
    net = _Network(
        sizes, weights, np.zeros((2, len(weights))), np.zeros_like(weights), units, 0 * units
    )
    buffers = _Buffers(
        memory.table(learning.capacity, states),
        memory.table(learning.capacity, states),
        percentiles.percentiles(learning.capacity, learning.psi),
        priorities.sum_tree(learning.capacity),
        moves=rules.euclidean(world.features, world.features[world.successor.T]).ravel(),
        sets_flag=(world.flags[world.successor.T] != world.flags).ravel(),
        random=rng.stream(seed, rng.REPLAY),
        noise=rng.stream(seed, NOISE),
    )
    contrast = memory.RECENT if learning.contrast == "recent" else memory.RANDOM
    settings = _Settings(
        prioritized=algorithm == "per",
        contrastive=algorithm.startswith("cer"),
        contrast=contrast if algorithm == "cer" else memory.NO_CONTRAST,
        noise=learning.moves == "noise",
        waypoints_only=learning.moves == "waypoints",
        discount_terminal=learning.discount_terminal,
        step_reward=STEP_REWARD,
        epsilon_decay=float(experiment.epsilon_decay),
        leak=np.float32(learning.leak),
        batch=learning.batch,
        updates=learning.updates,
        **{
            name: float(getattr(learning, name))
            for name in ("gamma", "learning_rate", "alpha", "beta", "delta")
        },
    )
    network.forward(weights, sizes, settings.leak, units)
    return net, buffers, settings


def train(
    experiment: Experiment, algorithm: Algorithm, learning: Learning, seed: int
) -> dict[str, np.ndarray]:
    """A whole run. All algorithms share a seed's initial weights and exploration noise."""
    world, episodes = (
        dynamics(experiment.grid),
        max(round(experiment.episodes * learning.length), 2),
    )
    net, buffers, settings = prepare(experiment, algorithm, learning, seed)
    record = _Record(
        np.zeros(episodes),
        np.zeros((episodes, 4), np.float32),
        np.zeros(episodes, bool),
        np.zeros(CHECKPOINTS),
        np.zeros(2, np.int64),
    )
    acting = rng.stream(seed, ACTING)
    greedy = _train(world, net, buffers, settings, acting, probes(experiment.grid), record)
    last_hidden = net.units[-4 - learning.hidden[-1] : -4]
    return record._asdict() | {
        "greedy_return": np.array(greedy),
        "weights": net.weights,
        "dead_units": np.mean(last_hidden.max(axis=1) <= 0),
        "held": buffers.second.counts.reshape(4, -1),
    }
