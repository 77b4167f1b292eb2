"""The Q-network over every state at once, with its gradient and Adam written out.

A grid has few states, so one forward pass gives the whole policy, and a batch's gradient is that
of its errors summed by state and action. Layer l maps `sizes[l]` units to `sizes[l + 1]`; its
weights and then its biases lie in one vector, in PyTorch's order. `units` has a row for each
unit (inputs first, action values last) and a column for each state.
"""

from itertools import pairwise

import numpy as np

from rlclaims.replay.compiled import kernel, vectorized

WEIGHTS = 3  # the random stream of a seed's initial weights


def initial_weights(sizes: np.ndarray, seed: int) -> np.ndarray:
    """PyTorch's default for a linear layer: uniform within ±1 / √inputs."""
    random = np.random.default_rng([seed, WEIGHTS])
    layers = [random.uniform(-1, 1, (n + 1) * m) / np.sqrt(n) for n, m in pairwise(sizes)]
    return np.concatenate(layers).astype(np.float32)


@vectorized
def forward(weights: np.ndarray, sizes: np.ndarray, leak: np.float32, units: np.ndarray) -> None:
    at, row, states = 0, 0, units.shape[1]
    for layer in range(len(sizes) - 1):
        inputs, outputs = sizes[layer], sizes[layer + 1]
        for j in range(outputs):
            out, bias = units[row + inputs + j], weights[at + inputs * outputs + j]
            for s in range(states):
                out[s] = bias
            for i in range(inputs):
                weight, source = weights[at + j * inputs + i], units[row + i]
                for s in range(states):
                    out[s] += weight * source[s]
            if layer < len(sizes) - 2:
                for s in range(states):
                    out[s] = out[s] if out[s] > 0 else leak * out[s]
        at, row = at + (inputs + 1) * outputs, row + inputs


@vectorized
def backward(
    weights: np.ndarray,
    sizes: np.ndarray,
    leak: np.float32,
    units: np.ndarray,
    slopes: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """`slopes` is shaped like `units`, and zero but for the loss's slope in each action value."""
    at, row, states = len(weights), len(units) - sizes[-1], units.shape[1]
    for layer in range(len(sizes) - 2, -1, -1):
        inputs, outputs = sizes[layer], sizes[layer + 1]
        at, row = at - (inputs + 1) * outputs, row - inputs
        for j in range(outputs):
            slope, out, total = slopes[row + inputs + j], units[row + inputs + j], np.float32(0)
            if layer < len(sizes) - 2:
                for s in range(states):
                    slope[s] = slope[s] if out[s] > 0 else leak * slope[s]
            for s in range(states):
                total += slope[s]
            gradient[at + inputs * outputs + j] = total
            for i in range(inputs):
                source, total = units[row + i], np.float32(0)
                for s in range(states):
                    total += slope[s] * source[s]
                gradient[at + j * inputs + i] = total
                if layer:
                    weight, earlier = weights[at + j * inputs + i], slopes[row + i]
                    for s in range(states):
                        earlier[s] += weight * slope[s]


@kernel
def adam(
    weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, step: int, rate: float
) -> None:
    """PyTorch's Adam with its default β and ε. `step` counts from 1."""
    size, correction = rate / (1 - 0.9**step), 1 / np.sqrt(1 - 0.999**step)
    mean, square = moments[0], moments[1]
    for i in range(len(weights)):
        decayed = 0.9 * mean[i] + 0.1 * gradient[i]
        mean[i] = decayed if abs(decayed) > 1e-200 else 0  # a dead unit's would go denormal
        square[i] = 0.999 * square[i] + 0.001 * gradient[i] * gradient[i]
        weights[i] -= size * mean[i] / (np.sqrt(square[i]) * correction + 1e-8)
