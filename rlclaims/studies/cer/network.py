"""The Q-network over many states at once, with its gradient and Adam written out.

A grid has few states, so one forward pass gives the whole policy, and a batch's gradient is that
of its errors summed by state and action. Layer l maps `sizes[l]` units to `sizes[l + 1]`; its
weights and then its biases lie in one vector, in PyTorch's order. Sums are taken in tiles of four
units by sixteen states, and leave out the units that are zero in every state, as many ReLUs are.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rlclaims.replay import lanes
from rlclaims.replay.compiled import inlined, kernel
from rlclaims.replay.lanes import WIDTH, add_product, broadcast, load

WEIGHTS = 3  # the random stream of a seed's initial weights
ACTIONS = 4
MEAN_DECAY, SQUARE_DECAY, ADAM_EPSILON = 0.9, 0.999, 1e-8  # PyTorch's defaults


class Network(NamedTuple):
    sizes: np.ndarray
    leak: np.float32
    learning_rate: float
    weights: np.ndarray
    gradient: np.ndarray
    moments: np.ndarray  # (2, weights)
    steps: np.ndarray  # (1,): Adam's so far


class Pass(NamedTuple):
    """Some states on their way through the network. Tables are flat: (units, columns)."""

    columns: int  # a multiple of `WIDTH`
    outputs: np.ndarray  # of each unit in each state: inputs first, action values last
    gradients: np.ndarray  # of the loss, in each of those before its ReLU
    live: np.ndarray  # (units,): each layer's stretch starts with its units that are not all zero
    live_counts: np.ndarray  # (layers + 1,)


def initial_weights(sizes: np.ndarray, seed: int, glorot: bool = False) -> np.ndarray:
    """PyTorch's default, uniform within ±1 / √inputs; or Keras's, with biases of zero."""
    random, layers = np.random.default_rng([seed, WEIGHTS]), []
    for n, m in pairwise(sizes):
        draws = random.uniform(-1, 1, (n + 1) * m)
        if glorot:
            layers += [draws[: n * m] * np.sqrt(6 / (n + m)), np.zeros(m)]
        else:
            layers += [draws / np.sqrt(n)]
    return np.concatenate(layers).astype(np.float32)


def network(sizes: np.ndarray, weights: np.ndarray, leak: float, learning_rate: float) -> Network:
    moments, steps = np.zeros((2, len(weights))), np.zeros(1, np.int64)
    return Network(
        sizes, np.float32(leak), float(learning_rate), weights, 0 * weights, moments, steps
    )


def new_pass(sizes: np.ndarray, states: np.ndarray) -> Pass:
    """For `states` (N, inputs). `forward` fills it."""
    columns = lanes.padded(len(states))
    outputs, gradients = (lanes.zeros(sizes.sum() * columns) for _ in range(2))
    outputs.reshape(sizes.sum(), columns)[: sizes[0], : len(states)] = states.T
    return Pass(columns, outputs, gradients, np.concatenate([*map(np.arange, sizes)]), sizes.copy())


@inlined
def action_rows(table: np.ndarray, columns: int) -> np.ndarray:
    """The end of a `Pass`'s table, indexed by action × columns + state."""
    return table[len(table) - ACTIONS * columns :]


@inlined
def _add_row(sums: Any, row: Any, weights: np.ndarray, at: int, offsets: Any) -> Any:
    """Adds a row to each of four sums, times the weight at that sum's offset from `at`."""
    return (
        add_product(sums[0], row, broadcast(weights, at + offsets[0])),
        add_product(sums[1], row, broadcast(weights, at + offsets[1])),
        add_product(sums[2], row, broadcast(weights, at + offsets[2])),
        add_product(sums[3], row, broadcast(weights, at + offsets[3])),
    )


@inlined
def _tile(first: int, count: int) -> tuple[int, int, int, int]:
    """Four numbers from `first`. Past the end the last repeats, and its work is done again."""
    return first, min(first + 1, count - 1), min(first + 2, count - 1), min(first + 3, count - 1)


@kernel
def _is_live(outputs: np.ndarray, start: int, columns: int) -> bool:
    for s in range(start + columns - WIDTH, start - 1, -WIDTH):
        if lanes.any_nonzero(load(outputs, s)):
            return True
    return False


@kernel
def forward(net: Network, states: Pass) -> None:
    sizes, weights, (columns, outputs, _, live, live_counts) = net.sizes, net.weights, states
    at, below = 0, 0
    for layer in range(len(sizes) - 1):
        inputs, units, hidden = sizes[layer], sizes[layer + 1], layer < len(sizes) - 2
        biases, above = at + inputs * units, below + inputs
        leak = net.leak if hidden else np.float32(1)
        for first in range(0, units, 4):
            a, b, c, d = _tile(first, units)
            offsets = a * inputs, b * inputs, c * inputs, d * inputs
            for s in range(0, columns, WIDTH):
                sums = (
                    broadcast(weights, biases + a),
                    broadcast(weights, biases + b),
                    broadcast(weights, biases + c),
                    broadcast(weights, biases + d),
                )
                for k in range(below, below + live_counts[layer]):
                    i = live[np.uint64(k)]
                    row = load(outputs, (below + i) * columns + s)
                    sums = _add_row(sums, row, weights, at + i, offsets)
                for j, total in ((a, sums[0]), (b, sums[1]), (c, sums[2]), (d, sums[3])):
                    lanes.store(outputs, (above + j) * columns + s, lanes.gate(total, total, leak))
        if hidden:
            live_counts[layer + 1] = 0
            for j in range(units):
                live[above + live_counts[layer + 1]] = j
                live_counts[layer + 1] += _is_live(outputs, (above + j) * columns, columns)
        at, below = biases + units, above


@kernel
def _weight_gradients(net: Network, states: Pass, layer: int, at: int, below: int) -> None:
    gradient, (columns, outputs, gradients, live, live_counts) = net.gradient, states
    inputs, units, zero = net.sizes[layer], net.sizes[layer + 1], lanes.repeat(0)
    above = below + inputs
    for first in range(0, live_counts[layer + 1], 4):
        a, b, c, d = _tile(above + first, above + live_counts[layer + 1])
        a, b, c, d = live[a], live[b], live[c], live[d]
        for k in range(below - 1, below + live_counts[layer]):
            bias, i = k < below, live[max(k, below)]  # a bias is the weight of an input of 1
            sums = zero, zero, zero, zero
            for s in range(0, columns, WIDTH):
                row = lanes.repeat(1) if bias else load(outputs, (below + i) * columns + s)
                sums = (
                    add_product(sums[0], row, load(gradients, (above + a) * columns + s)),
                    add_product(sums[1], row, load(gradients, (above + b) * columns + s)),
                    add_product(sums[2], row, load(gradients, (above + c) * columns + s)),
                    add_product(sums[3], row, load(gradients, (above + d) * columns + s)),
                )
            for j, total in ((a, sums[0]), (b, sums[1]), (c, sums[2]), (d, sums[3])):
                which = inputs * units + j if bias else j * inputs + i
                gradient[np.uint64(at + which)] = lanes.total(total)


@kernel
def _propagate(net: Network, states: Pass, layer: int, at: int, below: int) -> None:
    weights, (columns, outputs, gradients, live, live_counts) = net.weights, states
    inputs, zero = net.sizes[layer], lanes.repeat(0)
    above = below + inputs
    for first in range(0, live_counts[layer], 4):
        a, b, c, d = _tile(below + first, below + live_counts[layer])
        a, b, c, d = live[a], live[b], live[c], live[d]
        for s in range(0, columns, WIDTH):
            sums = zero, zero, zero, zero
            for k in range(above, above + live_counts[layer + 1]):
                j = live[np.uint64(k)]
                row = load(gradients, (above + j) * columns + s)
                sums = _add_row(sums, row, weights, at + j * inputs, (a, b, c, d))
            for i, total in ((a, sums[0]), (b, sums[1]), (c, sums[2]), (d, sums[3])):
                where = (below + i) * columns + s
                lanes.store(gradients, where, lanes.gate(total, load(outputs, where), net.leak))


@kernel
def backward(net: Network, states: Pass) -> None:
    """From the loss's gradient in each action value to its gradient in each weight."""
    sizes, at, below = net.sizes, len(net.weights), len(states.live) - ACTIONS
    net.gradient[:] = 0
    for layer in range(len(sizes) - 2, -1, -1):
        at, below = at - (sizes[layer] + 1) * sizes[layer + 1], below - sizes[layer]
        _weight_gradients(net, states, layer, at, below)
        if layer:
            _propagate(net, states, layer, at, below)


@kernel
def adam(net: Network, scale: float) -> None:
    """A step of PyTorch's Adam, on `scale` times the gradient."""
    net.steps[0] += 1
    size = net.learning_rate / (1 - MEAN_DECAY ** net.steps[0])
    correction = 1 / np.sqrt(1 - SQUARE_DECAY ** net.steps[0])
    weights, gradient, mean, square = net.weights, net.gradient, net.moments[0], net.moments[1]
    for i in range(len(weights)):
        scaled = scale * gradient[i]
        decayed = MEAN_DECAY * mean[i] + (1 - MEAN_DECAY) * scaled
        mean[i] = decayed if abs(decayed) > 1e-200 else 0  # a dead unit's would go denormal
        square[i] = SQUARE_DECAY * square[i] + (1 - SQUARE_DECAY) * scaled * scaled
        weights[i] -= size * mean[i] / (np.sqrt(square[i]) * correction + ADAM_EPSILON)
