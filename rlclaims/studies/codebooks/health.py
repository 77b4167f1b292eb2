"""Is the agent any good? Its measures on the held-out episodes, beside their targets."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import check_tokenizer, decode, squared_errors
from rlclaims.envs.screen import ACTIONS
from rlclaims.iris import health
from rlclaims.iris.agent import Agent
from rlclaims.iris.play import Blind
from rlclaims.stats import estimate
from rlclaims.studies.codebooks.episodes import play_held_out
from rlclaims.studies.codebooks.frames import FramesAt, in_parts
from rlclaims.studies.codebooks.method.intervals import extreme
from rlclaims.studies.codebooks.params import Collect

COLUMNS = ("episode", "actions", "rewards", "achievements")  # what `assess` reads of each step
RECONSTRUCTIONS = 10


class Health(NamedTuple):
    tables: dict[str, pd.DataFrame]
    pictures: dict[str, np.ndarray]


def blind_twin(actions: np.ndarray, numbers: range, params: Collect) -> dict[str, np.ndarray]:
    """The `returns` in these held-out worlds of a player who draws from `actions` unseeing."""
    played = play_held_out(Blind(np.bincount(actions, minlength=ACTIONS)), numbers, params)
    return {"returns": np.array([episode["rewards"].sum() for episode in played])}


def assess(
    agent: Agent,
    tokens: np.ndarray,
    steps: Mapping[str, np.ndarray],
    frames_at: FramesAt,
    blind_returns: np.ndarray,
    weights: np.ndarray,
    seed: int,
) -> Health:
    tokenizer, shape = agent.tokenizer, check_tokenizer(agent.tokenizer)
    episode, actions, rng = steps["episode"], steps["actions"], np.random.default_rng(seed)
    unlocked = steps["achievements"][np.diff(episode, append=-1) != 0]
    returns = np.bincount(episode, steps["rewards"])
    play, achievements = health.play_measures(returns, unlocked, blind_returns, weights)
    if np.isnan(blind_returns).all():  # the episodes are the user's, and not this agent's
        play = {}
    errors = [
        squared_errors(tokenizer, frames_at(part), tokens[part], shape)
        for part in in_parts(len(tokens))
    ]
    found = {
        "codes_used": extreme(health.codes_used(tokens, episode, weights), shape.codes),
        "psnr": estimate(health.psnr(np.concatenate(errors), episode, weights)),
        **play,
    }

    rows = rng.integers(len(tokens), size=RECONSTRUCTIONS)
    pictures = {
        "frames": frames_at(rows),
        "reconstructions": decode(tokenizer, tokens[rows], shape, frames_at(rows))
        .round()
        .astype(np.uint8),
    }
    if agent.params.world_model.heads:  # or any measure of it would rest on a guess
        found |= health.world_model_measures(agent, tokens, actions, episode, weights, rng)
        clips = health.pick_clips(episode, rng)
        pictures["real"] = np.stack([frames_at(clip) for clip in clips])
        pictures["imagined"] = health.dream(agent, tokens[clips[:, 0]], actions[clips], seed)
    tables = {"estimates": health.health_table(found, shape.codes), "achievements": achievements}
    return Health(tables, pictures)
