"""The study's buffers, where a sample is a target and a cell: action × states + state."""

from typing import NamedTuple

import numpy as np

from rlclaims.replay import rng, rules
from rlclaims.replay.compiled import kernel

NO_CONTRAST, RECENT, RANDOM = range(3)


class Table(NamedTuple):
    """A ring buffer, indexed by cell. Samples go by serial number."""

    cells: np.ndarray  # (capacity,)
    targets: np.ndarray  # (capacity,)
    previous: np.ndarray  # (capacity,): the sample before this one in the same cell
    latest: np.ndarray  # (4 × states,)
    counts: np.ndarray  # (4 × states,)
    added: np.ndarray  # (1,)


def table(capacity: int, states: int) -> Table:
    return Table(
        np.zeros(capacity, np.uint32),
        np.zeros(capacity, np.float32),
        np.zeros(capacity, np.int64),
        np.full(4 * states, -1),
        np.zeros(4 * states, np.int64),
        np.zeros(1, np.int64),
    )


@kernel
def size(buffer: Table) -> int:
    return min(buffer.added[0], len(buffer.cells))


@kernel
def extend(buffer: Table, new_cells: np.ndarray, new_targets: np.ndarray) -> np.ndarray:
    """Returns the slots written."""
    cells, targets, previous, latest, counts, added = buffer
    slots = np.empty(len(new_cells), np.uint32)
    for i, cell in enumerate(new_cells):
        slots[i] = slot = added[0] % len(cells)
        counts[cells[slot]] -= added[0] >= len(cells)
        cells[slot], targets[slot], previous[slot] = cell, new_targets[i], latest[cell]
        latest[cell] = added[0]
        counts[cell] += 1
        added[0] += 1
    return slots


@kernel
def random_contrast(main: Table, cell: int, random: np.ndarray) -> int:
    """Uniform over the samples of this state with another action; -1 if there is none."""
    states, held = len(main.counts) // 4, size(main)
    state = cell % states
    choices = main.counts[state::states].sum() - main.counts[cell]
    while choices * choices > held:  # many qualify, so a few blind draws find one
        slot = rng.below(random, held)
        if main.cells[slot] != cell and main.cells[slot] % states == state:
            return slot
    skip = rng.below(random, choices)
    for other in range(state, 4 * states, states):
        if other != cell:
            if skip < main.counts[other]:
                sample = main.latest[other]
                for _ in range(skip):
                    sample = main.previous[sample % len(main.cells)]
                return sample
            skip -= main.counts[other]
    return -1


@kernel
def keep(
    main: Table,
    second: Table,
    cells: np.ndarray,
    targets: np.ndarray,
    contrast: int,
    random: np.ndarray,
) -> None:
    """Add admitted samples to the second buffer, each followed by its contrast."""
    states, oldest = len(main.counts) // 4, main.added[0] - size(main)
    latest = main.latest.reshape(4, states)
    kept_cells, kept_targets, count = (
        np.empty(2 * len(cells), np.uint32),
        np.empty(2 * len(cells)),
        0,
    )
    for i, cell in enumerate(cells):
        kept_cells[count], kept_targets[count], other = cell, targets[i], -1
        count += 1
        if contrast == RECENT:
            other = rules.recent_contrast(latest[:, cell % states], cell // states, oldest, random)
        elif contrast == RANDOM:
            other = random_contrast(main, cell, random)
        if other >= 0:
            slot = other % len(main.cells)
            kept_cells[count], kept_targets[count] = main.cells[slot], main.targets[slot]
            count += 1
    extend(second, kept_cells[:count], kept_targets[:count])
