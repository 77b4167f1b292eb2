"""A run with a user's replay rule: their Python class between the compiled acting and learning."""

import importlib
import sys
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from rlclaims.errors import UserError
from rlclaims.replay.compiled import kernel
from rlclaims.replay.prioritized import PrioritizedReplay
from rlclaims.studies.cer import learner, network
from rlclaims.studies.cer.params import Experiment, Learning, TrainCer
from rlclaims.studies.cer.record import Record, finish, note, record

MEMBERS = "add_episode", "sample"
TRIAL_EPISODES = 3
OFF_GRID, BAD_ACTION, BAD_NUMBER = 1, 2, 4


def load(rule: str, folder: Path) -> Any:
    """The class named MODULE:CLASS, from a file in `folder` or from an installed package."""
    module, _, name = rule.partition(":")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        found = importlib.import_module(module)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            file = folder / f"{module.replace('.', '/')}.py"
            raise UserError(f"{rule}: there is no {file}, nor an installed `{module}`.") from None
        raise _failure(rule, error) from error
    if not hasattr(found, name):
        raise UserError(f"{rule}: {found.__file__} has no `{name}`.")
    return getattr(found, name)


def _failure(rule: str, error: Exception) -> UserError:
    """In one line, with the last place in the user's module that it passed through."""
    file = Path(rule.partition(":")[0].replace(".", "/") + ".py")
    theirs = [
        f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).match(str(file))
    ]
    where = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
    return UserError(f"{rule} failed. {type(error).__name__}: {error}{where}")


def _build(rule: str, folder: Path, capacity: int, seed: int) -> Any:
    kind = load(rule, folder)
    np.random.seed(seed % 2**32)  # so that a rule which draws from NumPy's own generator repeats
    try:
        buffer = kind(capacity=capacity, seed=seed)
    except TypeError as error:
        raise UserError(f"{rule} must be built with `capacity=` and `seed=`: {error}") from error
    for member in MEMBERS:
        if not callable(getattr(buffer, member, None)):
            raise UserError(f"{rule} has no method `{member}`. See docs/own-rule.md.")
    return buffer


@kernel
def _episode(
    agent: learner.Learner, epsilon: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Plays one, and returns it as `add_episode` takes it, with the state in which it ended."""
    cells, end = learner.play(agent, epsilon)
    world, states = agent.world, agent.policy.columns
    visited = np.append(cells % states, end)
    prize = world.prize[end]
    targets = learner.monte_carlo(len(cells), prize, agent.gamma, agent.discount_terminal)
    return world.features[visited], cells // states, targets, end


@kernel
def _to_cells(
    features: np.ndarray,
    size: int,
    rows: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    batch: np.ndarray,
) -> int:
    """Fills `batch` from states, actions, targets and weights. Returns what is amiss, as bits."""
    states, actions, targets, weights = rows
    amiss, last, half = 0, np.float32(size - 1), np.float32(0.5)
    for i in range(len(batch)):
        flags = (states[i, 2] > half) + 2 * (states.shape[1] > 3 and states[i, -1] > half)
        x, y = np.int32(states[i, 0] * last + half), np.int32(states[i, 1] * last + half)
        state = min(np.uint64((flags * size + y) * size + x), np.uint64(len(features) - 1))
        same = (states[i, 0] == features[state, 0]) & (states[i, 1] == features[state, 1])
        same &= (states[i, 2] == features[state, 2]) & (states[i, -1] == features[state, -1])
        amiss |= OFF_GRID * (not same) | BAD_ACTION * (not 0 <= actions[i] < network.ACTIONS)
        amiss |= BAD_NUMBER * (not np.isfinite(targets[i] + weights[i]))
        batch[i]["cell"] = actions[i] * len(features) + np.int64(state)
        batch[i]["target"] = targets[i]
    return amiss


def _rows(batch: Any, width: int) -> tuple[np.ndarray, ...]:
    if missing := [f for f in ("states", "actions", "targets") if not hasattr(batch, f)]:
        raise ValueError(f"the batch from `sample` has no `.{missing[0]}`")
    actions, weights = np.asarray(batch.actions), getattr(batch, "weights", None)
    if actions.dtype.kind not in "iu":
        raise ValueError(f"the batch's actions must be integers, not {actions.dtype}")
    rows = (
        np.ascontiguousarray(batch.states, np.float32),
        np.ascontiguousarray(actions, np.int64),
        np.ascontiguousarray(batch.targets, np.float32),
        np.ascontiguousarray(np.ones(actions.shape) if weights is None else weights, np.float32),
    )
    count, shapes = len(rows[1]), [each.shape for each in rows]
    if not count or shapes != [(count, width), (count,), (count,), (count,)]:
        raise ValueError(
            f"the batch's states, actions, targets and weights must be (N, {width}), (N,), (N,) "
            f"and (N,) with N at least 1, not {', '.join(map(str, shapes))}"
        )
    return rows


def _learn(agent: learner.Learner, size: int, rows: Any) -> np.ndarray:
    states, actions, _, weights = rows
    batch = np.empty(len(actions), learner.SAMPLE)
    amiss = _to_cells(agent.world.features, size, rows, batch)
    if amiss & BAD_ACTION:
        raise ValueError("the batch has an action that is not 0 to 3")
    if amiss & BAD_NUMBER or (amiss and not np.isfinite(states).all()):
        raise ValueError("the batch holds NaN or infinity")
    if not amiss:
        return learner.learn(agent, batch, weights)
    # The rule makes states of its own, so each takes a column in a pass through the network.
    if agent.one_step or agent.minibatch_size:
        raise ValueError("one-step targets and minibatches need states that lie on the grid")
    own, errors = network.new_pass(agent.net.sizes, states), np.empty(len(batch), np.float32)
    batch["cell"] = actions * own.columns + np.arange(len(batch))
    network.forward(agent.net, own)
    learner.descend(agent.net, own, batch, weights, errors)
    network.forward(agent.net, agent.policy)
    return errors


def _train(
    buffer: Any, agent: learner.Learner, experiment: Experiment, learning: Learning, kept: Record
) -> None:
    epsilon, added, width = 1.0, 0, agent.world.features.shape[1]
    beta = buffer.beta if isinstance(buffer, PrioritizedReplay) else None
    for episode in range(experiment.episodes):
        states, actions, targets, end = _episode(agent, epsilon)
        buffer.add_episode(states, actions, targets)
        added += len(actions)
        if beta is not None:
            buffer.beta = min(learner.annealed(beta, episode, experiment.episodes), 1)
        for _ in range(learning.updates * (added >= learning.first_update)):
            batch = buffer.sample(learning.batch, epsilon=epsilon)
            errors = _learn(agent, experiment.grid.size, _rows(batch, width))
            if hasattr(buffer, "update_priorities"):
                buffer.update_priorities(batch, errors)
        epsilon *= experiment.epsilon_decay
        note(kept, agent, episode, len(actions), end)


def train(
    experiment: Experiment, rule: str, learning: Learning, folder: Path, seed: int
) -> dict[str, np.ndarray]:
    """As `dqn.train`, with the same initial weights and exploration noise."""
    experiment = experiment.under(learning)
    agent = learner.learner(experiment.grid, learning, seed)
    kept = record(experiment, agent)
    try:
        _train(_build(rule, folder, learning.capacity, seed), agent, experiment, learning, kept)
    except (UserError, MemoryError):
        raise
    except Exception as error:
        raise _failure(rule, error) from error
    return finish(kept, agent)


def try_rules(params: TrainCer, folder: Path) -> None:
    """A few episodes of each rule wherever it will run, so that a fault shows before the study."""
    for name, experiment in params.experiments.items():
        for arm in params.arms_in(name):
            if arm.is_rule:
                trial = experiment.model_copy(update={"episodes": TRIAL_EPISODES})
                hasty = arm.learning.model_copy(update={"length": 1.0, "warm_up": False})
                train(trial, arm.algorithm, hasty, folder, arm.seeds[0])
