"""One run of Algorithm 1: DQN with any of the paper's four kinds of replay."""

from typing import NamedTuple

import numpy as np

from rlclaims.replay import priorities, rng, rules
from rlclaims.replay.compiled import kernel
from rlclaims.studies.cer import learner, memory, tally
from rlclaims.studies.cer.params import Experiment, Learning
from rlclaims.studies.cer.record import Record, finish, note, record

NOISE = 2  # the random stream of a seed's useless distance
CHECKPOINTS = 50  # times in a run at which the second buffer's contents are counted


class Settings(NamedTuple):
    prioritized: bool
    contrastive: bool
    contrast: int
    noise: bool
    waypoints_only: bool
    alpha: float
    beta: float
    delta: float
    batch: int
    updates: int
    first_update: int  # samples added by then


class Buffers(NamedTuple):
    main: memory.Table
    second: memory.Table
    targets: tally.Tally
    tree: priorities.SumTree
    moves: np.ndarray  # by cell: Δ
    sets_flag: np.ndarray  # by cell
    random: np.ndarray
    noise: np.ndarray


class _Census(NamedTuple):
    """Of the second buffer."""

    probes_held: np.ndarray  # (episodes,): the first two probes are both in it
    waypoint_share: np.ndarray  # (CHECKPOINTS,)
    admitted: np.ndarray  # (2,): steps admitted, and those of them that set a flag


@kernel
def remember(
    buffers: Buffers, cells: np.ndarray, targets: np.ndarray, settings: Settings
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
        rng.fill(buffers.noise, moves)
    bounds = tally.update(buffers.targets, first, targets)
    steps = rules.admit(moves, targets, settings.delta, bounds)
    if settings.waypoints_only:
        steps = steps[buffers.sets_flag[cells[steps]]]
    admitted = cells[steps]
    memory.keep(
        buffers.main, buffers.second, admitted, targets[steps], settings.contrast, buffers.random
    )
    return admitted


@kernel
def draw(
    buffers: Buffers, epsilon: float, beta: float, settings: Settings
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A batch's slots, samples and weights."""
    main, second, size, zeta = buffers.main, buffers.second, settings.batch, 0
    slots, batch = np.empty(size, np.uint32), np.empty(size, learner.SAMPLE)
    if settings.prioritized:
        weights = priorities.draw(buffers.tree, memory.size(main), beta, buffers.random, slots)
    else:
        weights = np.ones(size, np.float32)
        zeta = rules.draw_batch(
            memory.size(main), memory.size(second), epsilon, buffers.random, slots
        )
    memory.gather(second, slots[:zeta], batch[:zeta])
    memory.gather(main, slots[zeta:], batch[zeta:])
    return slots, batch, weights


@kernel
def _train(
    agent: learner.Learner,
    buffers: Buffers,
    settings: Settings,
    epsilon_decay: float,
    record: Record,
    census: _Census,
) -> None:
    counts, flag_cells = buffers.second.counts, np.flatnonzero(buffers.sets_flag)
    episodes, epsilon = len(record.returns), 1.0
    for episode in range(episodes):
        cells, end = learner.play(agent, epsilon)
        prize = agent.world.prize[end]
        targets = learner.monte_carlo(len(cells), prize, agent.gamma, agent.discount_terminal)
        admitted = remember(buffers, cells, targets, settings)
        beta = learner.annealed(settings.beta, episode, episodes)
        for _ in range(settings.updates if buffers.main.added[0] >= settings.first_update else 0):
            slots, batch, weights = draw(buffers, epsilon, beta, settings)
            errors = learner.learn(agent, batch, weights)
            if settings.prioritized:
                priorities.reprioritize(buffers.tree, slots, errors, settings.alpha)
        epsilon *= epsilon_decay

        note(record, agent, episode, len(cells), end)
        census.probes_held[episode] = counts[record.probes[0]] > 0 and counts[record.probes[1]] > 0
        census.admitted[0] += len(admitted)
        census.admitted[1] += buffers.sets_flag[admitted].sum()
        checkpoint = episode * CHECKPOINTS // episodes
        if checkpoint != (episode + 1) * CHECKPOINTS // episodes:
            share = counts[flag_cells].sum() / max(memory.size(buffers.second), 1)
            census.waypoint_share[checkpoint:] = share


def replay(
    agent: learner.Learner, algorithm: str, learning: Learning, seed: int
) -> tuple[Buffers, Settings]:
    """An algorithm's buffers before the first episode."""
    world, states = agent.world, agent.policy.columns
    possible = [
        learner.monte_carlo(world.timeout, prize, agent.gamma, agent.discount_terminal)
        for prize in np.unique(world.prize)
    ]
    buffers = Buffers(
        memory.table(learning.capacity, states),
        memory.table(learning.capacity, states),
        tally.tally(learning.capacity, learning.psi, np.array(possible)),
        priorities.sum_tree(learning.capacity),
        moves=rules.euclidean(world.features, world.features[world.successor.T]).ravel(),
        sets_flag=(world.flags[world.successor.T] != world.flags).ravel(),
        random=rng.stream(seed, rng.REPLAY),
        noise=rng.stream(seed, NOISE),
    )
    contrast = memory.RECENT if learning.contrast == "recent" else memory.RANDOM
    return buffers, Settings(
        prioritized=algorithm == "per",
        contrastive=algorithm in ("cer", "cer_nocontrast"),
        contrast=contrast if algorithm == "cer" else memory.NO_CONTRAST,
        noise=learning.moves == "noise",
        waypoints_only=learning.moves == "waypoints",
        alpha=float(learning.alpha),
        beta=float(learning.beta),
        delta=float(learning.delta),
        batch=learning.batch,
        updates=learning.updates,
        first_update=learning.first_update,
    )


def train(
    experiment: Experiment, algorithm: str, learning: Learning, seed: int
) -> dict[str, np.ndarray]:
    """A whole run."""
    experiment = experiment.under(learning)
    agent = learner.learner(experiment.grid, learning, seed)
    buffers, settings = replay(agent, algorithm, learning, seed)
    kept = record(experiment, agent)
    census = _Census(
        np.zeros(experiment.episodes, bool), np.zeros(CHECKPOINTS), np.zeros(2, np.int64)
    )
    _train(agent, buffers, settings, float(experiment.epsilon_decay), kept, census)
    held = buffers.second.counts.reshape(4, -1)[:, : experiment.grid.states]
    return finish(kept, agent) | census._asdict() | {"held": held}
