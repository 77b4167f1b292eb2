"""What a run records, whatever its replay."""

from typing import NamedTuple

import numpy as np

from rlclaims.envs.grid import STEP_REWARD
from rlclaims.replay.compiled import kernel
from rlclaims.studies.cer import learner
from rlclaims.studies.cer.network import action_rows
from rlclaims.studies.cer.params import Experiment


class Record(NamedTuple):
    probes: np.ndarray  # (4,): cells
    returns: np.ndarray  # (episodes,)
    endings: np.ndarray  # (episodes,): the waypoints' flags at the goal, or `TIMED_OUT`
    action_values: np.ndarray  # (episodes, 4): at the probes, after each episode's updates


TIMED_OUT = -1


def record(experiment: Experiment, agent: learner.Learner) -> Record:
    return Record(
        learner.probes(experiment.grid, agent.policy.columns),
        np.zeros(experiment.episodes, np.float32),
        np.zeros(experiment.episodes, np.int8),
        np.zeros((experiment.episodes, 4), np.float32),
    )


@kernel
def note(record: Record, agent: learner.Learner, episode: int, steps: int, end: int) -> None:
    world, values = agent.world, action_rows(agent.policy.outputs, agent.policy.columns)
    record.returns[episode] = world.prize[end] + STEP_REWARD * steps
    record.endings[episode] = world.flags[end] if world.goal[end] else TIMED_OUT
    for i, cell in enumerate(record.probes):
        record.action_values[episode, i] = values[cell]


def finish(record: Record, agent: learner.Learner) -> dict[str, np.ndarray]:
    """Plays the greedy episode, and names all that there is to keep."""
    if not np.isfinite(agent.net.weights).all():
        raise FloatingPointError("A Q-network's weights overflowed. Lower its learning_rate.")
    cells, end = learner.play(agent, 0.0)
    *_, hidden, actions = agent.net.sizes
    last_hidden = agent.policy.outputs.reshape(-1, agent.policy.columns)[
        -actions - hidden : -actions
    ]
    return {
        "returns": record.returns,
        "endings": record.endings,
        "action_values": record.action_values,
        "greedy_return": np.array(agent.world.prize[end] + STEP_REWARD * len(cells)),
        "weights": agent.net.weights,
        "dead_units": np.mean(last_hidden.max(axis=1) <= 0),
    }
