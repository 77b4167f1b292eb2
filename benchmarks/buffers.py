"""The public buffers, small and with a million 64-dimensional states, beside plain NumPy."""

from collections.abc import Iterator

import numpy as np

from benchmarks.timing import Row, compare
from rlclaims.replay import ContrastiveReplay, PrioritizedReplay, UniformReplay
from tests.plain import replay as plain

WIDTH, STEPS, BATCH, TOLERANCE = 64, 200, 4096, 0.1
RNG = np.random.default_rng(0)


def _episode(steps: int = STEPS) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        RNG.random((steps + 1, WIDTH), np.float32),
        RNG.integers(4, size=steps),
        RNG.random(steps),
    )


def _rows(size: int) -> Iterator[Row]:
    uniform, prioritized = UniformReplay(size, seed=0), PrioritizedReplay(size, seed=0)
    exact, near = (ContrastiveReplay(size, tolerance=t, seed=0) for t in (0, TOLERANCE))
    textbook, episodes = plain.Buffer(size, WIDTH), [_episode() for _ in range(50)]
    states, _, targets = filling = _episode(size)
    for buffer in uniform, prioritized, exact, near:
        buffer.add_episode(*filling)
    textbook.states[:], textbook.targets[:], textbook.added = states[:-1], targets, size

    def plain_add(find) -> None:
        for states, actions, targets in episodes:
            for row in zip(states, actions, targets, strict=False):
                textbook.add(*row)
            for step in plain.admitted_steps(states, targets, textbook.targets):
                find(states[step], actions[step])

    def scan(state: np.ndarray, action: int) -> np.ndarray:
        close = np.linalg.norm(textbook.states - state, axis=1) <= TOLERANCE
        return np.flatnonzero(close & (textbook.actions != action))

    for name, buffer, find in ("", exact, textbook.contrasts), (" with a tolerance", near, scan):
        yield compare(
            f"`ContrastiveReplay`{name}, {size:,} states: add 50 episodes",
            lambda buffer=buffer: [buffer.add_episode(*episode) for episode in episodes],
            "NumPy",
            lambda find=find: plain_add(find),
        )

    for buffer in uniform, exact, prioritized:

        def draw(buffer=buffer) -> None:
            for _ in range(50):
                buffer.update_priorities(batch := buffer.sample(BATCH), batch.targets)

        def plain_draw(weighted=buffer is prioritized) -> None:
            for _ in range(50):
                chances = textbook.targets / textbook.targets.sum() if weighted else None
                textbook.rows(RNG.choice(size, BATCH, p=chances))

        work = f"`{type(buffer).__name__}`, {size:,} states: 50 batches"
        yield compare(work, draw, "NumPy `choice`", plain_draw)


def run() -> Iterator[Row]:
    for size in 2**12, 2**20:
        yield from _rows(size)
