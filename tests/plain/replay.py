"""Algorithm 1 as a textbook would write it: oracle and baseline."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn

from rlclaims.envs.waypoints import Waypoints


def q_network(sizes, leak=0.0, weights=None):
    layers = [m for a, b in pairwise(sizes) for m in (nn.Linear(a, b), nn.LeakyReLU(leak))]
    model = nn.Sequential(*layers[:-1])
    if weights is not None:
        nn.utils.vector_to_parameters(torch.tensor(weights), model.parameters())
    return model


def loss_and_errors(model, states, actions, targets, weights):
    values = model(torch.as_tensor(states)).gather(1, torch.as_tensor(actions)[:, None])[:, 0]
    errors = values - torch.as_tensor(targets, dtype=torch.float32)
    return (
        torch.as_tensor(weights, dtype=torch.float32) * errors**2
    ).mean(), errors.detach().numpy()


def monte_carlo(steps, prize, gamma=0.99, discount_terminal=False):
    left = np.arange(steps)[::-1]
    return np.cumsum(-0.01 * gamma ** np.arange(steps))[::-1] + prize * gamma ** (
        left * discount_terminal
    )


@torch.no_grad()
def one_step(model, grid, states, actions, gamma=0.99):
    """Q-learning's targets, with the grid's rules written out again."""
    last, targets = grid.size - 1, []
    for state, action in zip(states, actions, strict=True):
        x, y = np.clip(
            np.round(state[:2] * last) + [(0, 1), (0, -1), (-1, 0), (1, 0)][action], 0, last
        )
        corners = [(x, y) == (0, last), (x, y) == (last, 0)]
        flags = [float(was or now) for was, now in zip(state[2:], corners, strict=False)]
        if x == y == last:
            ahead = [1, grid.only_w1, grid.only_w2, grid.both][
                int(np.dot(flags, [1, 2][: len(flags)]))
            ]
        else:
            ahead = gamma * model(torch.tensor([x / last, y / last, *flags]).float()).max().item()
        targets.append(ahead - 0.01)
    return np.array(targets)


def admitted_steps(states, targets, held_targets, delta=0.99, psi=10):
    moves = np.linalg.norm(np.diff(np.asarray(states, float), axis=0), axis=1)
    low, high = np.percentile(held_targets, [psi, 100 - psi])
    return np.flatnonzero((moves >= delta * moves.max()) & ((targets <= low) | (targets >= high)))


class Buffer:
    def __init__(self, capacity, width):
        self.states = np.zeros((capacity, width), np.float32)
        self.actions, self.targets = np.zeros(capacity, np.int64), np.zeros(capacity)
        self.latest, self.added = {}, 0

    def __len__(self):
        return min(self.added, len(self.actions))

    def add(self, state, action, target):
        slot = self.added % len(self.actions)
        self.states[slot], self.actions[slot], self.targets[slot] = state, action, target
        self.latest[state.tobytes(), action] = self.added
        self.added += 1
        return slot

    def rows(self, slots):
        return self.states[slots], self.actions[slots], self.targets[slots]

    def contrasts(self, state, action):
        """The slot of each other action's most recent sample in this state."""
        newest = [self.latest.get((state.tobytes(), a), -1) for a in range(4) if a != action]
        return [n % len(self.actions) for n in newest if n >= self.added - len(self)]


def play(env, choose):
    states, actions, done = [env.reset()[0]], [], False
    while not done:
        actions.append(choose(states[-1]))
        state, reward, arrived, timed_out, _ = env.step(actions[-1])
        states.append(state)
        done = arrived or timed_out
    return np.array(states), np.array(actions), round(reward + 0.01, 9)


def train(experiment, algorithm, seed):
    """One seed, a forward pass for each greedy step, and a full batch an update. Its returns."""
    torch.manual_seed(seed)
    env, rng, batch = Waypoints(experiment.grid), np.random.default_rng(seed), 4096
    width = env.observation_space.shape[0]
    model = q_network([width, 32, 8, 4])
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    main, second, priorities = Buffer(2**16, width), Buffer(2**16, width), np.zeros(2**16)
    epsilon, highest, returns = 1.0, 1.0, []

    @torch.no_grad()
    def choose(state):
        explore = rng.random() < epsilon
        return int(rng.integers(4) if explore else model(torch.from_numpy(state)).argmax())

    for episode in range(experiment.episodes):
        states, actions, prize = play(env, choose)
        targets = monte_carlo(len(actions), prize)
        for row in zip(states, actions, targets, strict=False):
            priorities[main.add(*row)] = highest
        if algorithm.startswith("cer"):
            for t in admitted_steps(states, targets, main.targets[: len(main)]):
                second.add(states[t], actions[t], targets[t])
                if algorithm == "cer" and (others := main.contrasts(states[t], actions[t])):
                    second.add(*main.rows(others[rng.integers(len(others))]))
        zeta, weights = int((0.25 - 0.15 * epsilon) * batch) * bool(len(second)), np.ones(batch)
        if algorithm == "per":
            chances = priorities[: len(main)] / priorities.sum()
            slots = rng.choice(len(main), batch, p=chances)
            weights = (chances[slots].min() / chances[slots]) ** (
                0.4 + 0.6 * episode / (experiment.episodes - 1)
            )
        else:
            slots = rng.integers(len(main), size=batch - zeta)
        parts = zip(
            second.rows(rng.integers(max(len(second), 1), size=zeta)), main.rows(slots), strict=True
        )
        loss, errors = loss_and_errors(model, *map(np.concatenate, parts), weights)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if algorithm == "per":
            priorities[slots] = (np.abs(errors) + 1e-6) ** 0.6
            highest = max(highest, priorities[slots].max())
        epsilon *= experiment.epsilon_decay
        returns.append(prize - 0.01 * len(actions))
    return np.array(returns)
