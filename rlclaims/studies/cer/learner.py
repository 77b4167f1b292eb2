"""Acting and learning, whatever the replay. A cell is action × states + state."""

from typing import NamedTuple

import numpy as np

from rlclaims.envs.grid import DOWN, RIGHT, STEP_REWARD, UP, Grid
from rlclaims.envs.waypoints import Dynamics, dynamics
from rlclaims.replay import lanes, rng
from rlclaims.replay.compiled import kernel
from rlclaims.studies.cer import network
from rlclaims.studies.cer.network import ACTIONS, action_rows
from rlclaims.studies.cer.params import Learning

ACTING, SHUFFLING = 0, 4  # a seed's random streams
SAMPLE = np.dtype([("cell", np.uint32), ("target", np.float32)], align=True)


class Learner(NamedTuple):
    world: Dynamics
    net: network.Network
    policy: network.Pass  # over every state
    minibatch: network.Pass
    minibatch_size: int  # 0 learns a batch in one step
    gamma: float
    discount_terminal: bool
    one_step: bool
    acting: np.ndarray
    shuffling: np.ndarray


def padded_world(grid: Grid) -> Dynamics:
    """Unreachable copies of the start make the states a whole number of vectors."""
    *tables, timeout = dynamics(grid)
    rows = np.arange(lanes.padded(grid.states))
    rows[grid.states :] = 0
    return Dynamics._make([*(np.asarray(table)[rows] for table in tables), timeout])


def probes(grid: Grid, states: int) -> np.ndarray:
    """Experiment 5's cells: up and right from below W1 before it, right and down from beside it."""
    top = grid.size - 1
    before, after = grid.state(0, top - 1), grid.state(1, top, flags=1)
    return np.array([UP, RIGHT, RIGHT, DOWN]) * states + [before, before, after, after]


def learner(grid: Grid, learning: Learning, seed: int) -> Learner:
    """All algorithms share a seed's initial weights and exploration noise."""
    world, minibatch = padded_world(grid), learning.minibatch or 0
    sizes = np.array([world.features.shape[1], *learning.hidden, ACTIONS])
    weights = network.initial_weights(sizes, seed, glorot=learning.initial_weights == "glorot")
    net = network.network(sizes, weights, learning.leak, learning.learning_rate)
    network.forward(net, policy := network.new_pass(sizes, world.features))
    return Learner(
        world,
        net,
        policy,
        network.new_pass(sizes, np.zeros((minibatch, sizes[0]))),
        minibatch,
        float(learning.gamma),
        learning.discount_terminal,
        learning.targets == "one_step",
        rng.stream(seed, ACTING),
        rng.stream(seed, SHUFFLING),
    )


@kernel
def play(agent: Learner, epsilon: float) -> tuple[np.ndarray, int]:
    """An ε-greedy episode: its cells, and the state in which it ended."""
    world, states, random = agent.world, agent.policy.columns, agent.acting
    values = action_rows(agent.policy.outputs, states)
    cells, state = np.empty(world.timeout, np.uint32), 0
    for step in range(world.timeout):
        action, best = 0, values[np.uint64(state)]
        for other in range(1, ACTIONS):
            value = values[np.uint64(other * states + state)]
            action, best = other if value > best else action, max(value, best)
        if rng.uniform(random) < epsilon:
            action = rng.below(random, ACTIONS)
        cells[step] = action * states + state
        state = world.successor[np.uint64(state), np.uint64(action)]
        if world.goal[np.uint64(state)]:
            return cells[: step + 1], state
    return cells, state


@kernel
def monte_carlo(steps: int, prize: float, gamma: float, discount_terminal: bool) -> np.ndarray:
    """Section II-A's return, in which the terminal reward is not discounted."""
    targets, costs = np.empty(steps), 0.0
    for step in range(steps - 1, -1, -1):
        costs = STEP_REWARD + gamma * costs
        targets[step] = costs + prize
        prize *= gamma if discount_terminal else 1
    return targets


@kernel
def annealed(beta: float, episode: int, episodes: int) -> float:
    """PER's β, which rises linearly to 1."""
    return beta + (1 - beta) * episode / (episodes - 1)


@kernel
def _use_one_step_targets(agent: Learner, batch: np.ndarray) -> None:
    """r + γ max Q(s′). Only the goal ends the sum: the time left is no part of the state."""
    world, states = agent.world, agent.policy.columns
    values, ahead = action_rows(agent.policy.outputs, states), np.empty(states)
    for state in range(states):
        best = values[state]
        for action in range(1, ACTIONS):
            best = max(best, values[action * states + state])
        ahead[state] = world.prize[state] if world.goal[state] else agent.gamma * best
    targets = np.empty(len(values), np.float32)
    for action in range(ACTIONS):
        for state in range(states):
            targets[action * states + state] = STEP_REWARD + ahead[world.successor[state, action]]
    for i in range(len(batch)):
        batch[i]["target"] = targets[batch[i]["cell"]]


@kernel
def descend(
    net: network.Network,
    states: network.Pass,
    batch: np.ndarray,
    weights: np.ndarray,
    errors: np.ndarray,
) -> None:
    """A step on the weighted mean squared error of samples whose cells are those of `states`."""
    values = action_rows(states.outputs, states.columns)
    gradients = action_rows(states.gradients, states.columns)
    gradients[:] = 0
    for i in range(len(batch)):
        cell = batch[i]["cell"]
        errors[i] = error = values[cell] - batch[i]["target"]
        gradients[cell] += weights[i] * error
    network.backward(net, states)
    network.adam(net, 2 / len(batch))


@kernel
def _descend_by_minibatches(
    agent: Learner, batch: np.ndarray, weights: np.ndarray, errors: np.ndarray
) -> None:
    """One pass over the shuffled batch, as Keras's `fit` makes."""
    features, net, few, size = (
        agent.world.features,
        agent.net,
        agent.minibatch,
        agent.minibatch_size,
    )
    order = rng.permutation(agent.shuffling, len(batch))
    part, part_weights = np.empty(size, SAMPLE), np.empty(size, np.float32)
    part_errors = np.empty(size, np.float32)
    for start in range(0, len(batch), size):
        picks = order[start : start + size]
        for column, pick in enumerate(picks):
            action, state = divmod(batch[pick]["cell"], np.uint32(len(features)))
            for i in range(features.shape[1]):
                few.outputs[i * few.columns + column] = features[state, i]
            part[column]["cell"] = action * few.columns + column
            part[column]["target"], part_weights[column] = batch[pick]["target"], weights[pick]
        network.forward(net, few)
        descend(net, few, part[: len(picks)], part_weights, part_errors)
        for column, pick in enumerate(picks):
            errors[pick] = part_errors[column]


@kernel
def learn(agent: Learner, batch: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Train on a batch of `SAMPLE`s, and return each one's error."""
    errors = np.empty(len(batch), np.float32)
    if agent.one_step:
        _use_one_step_targets(agent, batch)
    if agent.minibatch_size:
        _descend_by_minibatches(agent, batch, weights, errors)
    else:
        descend(agent.net, agent.policy, batch, weights, errors)
    network.forward(agent.net, agent.policy)
    return errors
