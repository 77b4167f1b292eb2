"""The study's buffers, where a sample is a target and a cell: action × states + state."""

from typing import NamedTuple

import numpy as np

from rlclaims.replay import rng, rules
from rlclaims.replay.compiled import kernel
from rlclaims.studies.cer.learner import SAMPLE

NO_CONTRAST, RECENT, RANDOM = range(3)


class Table(NamedTuple):
    """A ring buffer, indexed by cell. Samples go by serial number."""

    samples: np.ndarray  # (capacity,) of `SAMPLE`
    previous: np.ndarray  # (capacity,): the sample before this one in the same cell
    latest: np.ndarray  # (4 × states,)
    counts: np.ndarray  # (4 × states,)
    added: np.ndarray  # (1,)


def table(capacity: int, states: int) -> Table:
    return Table(
        np.zeros(capacity, SAMPLE),
        np.zeros(capacity, np.int64),
        np.full(4 * states, -1),
        np.zeros(4 * states, np.int64),
        np.zeros(1, np.int64),
    )


@kernel
def size(buffer: Table) -> int:
    return min(buffer.added[0], len(buffer.samples))


@kernel
def gather(buffer: Table, slots: np.ndarray, batch: np.ndarray) -> None:
    source, copies = buffer.samples.view(np.uint64), batch.view(np.uint64)
    for i in range(len(slots)):
        copies[i] = source[slots[i]]


@kernel
def extend(buffer: Table, new_cells: np.ndarray, new_targets: np.ndarray) -> np.ndarray:
    """Returns the slots written."""
    samples, previous, latest, counts, added = buffer
    slots, serial = np.empty(len(new_cells), np.uint32), added[0]
    slot = np.uint32(serial % len(samples))
    for i, cell in enumerate(new_cells):
        counts[samples[slot]["cell"]] -= serial + i >= len(samples)
        samples[slot]["cell"], samples[slot]["target"] = cell, new_targets[i]
        slots[i], previous[slot], latest[cell] = slot, latest[cell], serial + i
        counts[cell] += 1
        slot = np.uint32(slot + 1 if slot + 1 < len(samples) else 0)
    added[0] += len(new_cells)
    return slots


@kernel
def random_contrast(main: Table, cell: int, random: np.ndarray) -> int:
    """Uniform over the samples of this state with another action; -1 if there is none."""
    states, held = len(main.counts) // 4, size(main)
    state = cell % states
    choices = main.counts[state::states].sum() - main.counts[cell]
    while choices * choices > held:  # many qualify, so a few blind draws find one
        slot = rng.below(random, held)
        if main.samples[slot]["cell"] != cell and main.samples[slot]["cell"] % states == state:
            return slot
    skip = rng.below(random, choices)
    for other in range(state, 4 * states, states):
        if other != cell:
            if skip < main.counts[other]:
                sample = main.latest[other]
                for _ in range(skip):
                    sample = main.previous[sample % len(main.samples)]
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
            sample = main.samples[other % len(main.samples)]
            kept_cells[count], kept_targets[count] = sample["cell"], sample["target"]
            count += 1
    extend(second, kept_cells[:count], kept_targets[:count])
