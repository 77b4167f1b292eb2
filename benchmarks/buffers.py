"""The public buffers with a million 64-dimensional states, beside plain NumPy."""

from collections.abc import Iterator

import numpy as np

from benchmarks.timing import Row, compare, seconds
from rlclaims.replay import ContrastiveReplay, PrioritizedReplay
from tests.plain import replay as plain

SIZE, WIDTH, STEPS = 2**20, 64, 200
RNG = np.random.default_rng(0)


def _episode(steps: int = STEPS) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        RNG.random((steps + 1, WIDTH), np.float32),
        RNG.integers(4, size=steps),
        RNG.random(steps),
    )


def run() -> Iterator[Row]:
    contrastive, prioritized = ContrastiveReplay(SIZE, seed=0), PrioritizedReplay(SIZE, seed=0)
    textbook, episodes = plain.Buffer(SIZE, WIDTH), [_episode() for _ in range(100)]

    def add() -> None:
        for episode in episodes:
            contrastive.add_episode(*episode)

    def plain_add() -> None:
        for states, actions, targets in episodes:
            for row in zip(states, actions, targets, strict=False):
                textbook.add(*row)
            for step in plain.admitted_steps(states, targets, textbook.targets[: len(textbook)]):
                textbook.contrasts(states[step], actions[step])

    add()
    yield Row(
        "`ContrastiveReplay`, nearly empty: add 100 episodes", [seconds(add) for _ in range(3)]
    )
    filling = _episode(SIZE)
    for buffer in contrastive, prioritized:
        buffer.add_episode(*filling)
    textbook.targets[:], textbook.added = filling[2], SIZE
    yield compare("The same, holding 2²⁰ states", add, "NumPy percentiles", plain_add)

    def draw() -> None:
        for _ in range(50):
            prioritized.update_priorities(batch := prioritized.sample(4096), batch.targets)

    def plain_draw() -> None:
        for _ in range(50):
            textbook.rows(RNG.choice(SIZE, 4096, p=textbook.targets / textbook.targets.sum()))

    yield compare("`PrioritizedReplay`, 2²⁰ states: 50 batches", draw, "NumPy `choice`", plain_draw)
