"""The held-out episodes that the study looks at."""

import zlib
from collections.abc import Mapping

import numpy as np

from rlclaims.codes.protocol import encode
from rlclaims.envs.crafter import Crafter
from rlclaims.envs.pool import EnvPool
from rlclaims.errors import UserError
from rlclaims.iris.agent import Agent
from rlclaims.iris.play import Actor, Episode, Policy, Worlds, play, world_seed
from rlclaims.studies.codebooks.params import Collect

TOKENIZER_WORLDS = 7000  # added to a seed
Script = Mapping[str, np.ndarray]  # `seeds`, `lengths`; and by step `actions`, frames' `checksums`


def groups(params: Collect) -> list[range]:
    size = params.episodes_per_shard
    return [
        range(params.episodes)[start : start + size] for start in range(0, params.episodes, size)
    ]


def _seeds(numbers: range, params: Collect) -> list[int]:
    return [world_seed(Worlds.HELD_OUT, params.seed, number) for number in numbers]


def _play(policy: Policy, seeds: list[int], params: Collect) -> list[Episode]:
    return play(EnvPool(lambda: Crafter(params.max_steps)), policy, seeds)


def play_held_out(policy: Policy, numbers: range, params: Collect) -> list[Episode]:
    return _play(policy, _seeds(numbers, params), params)


def for_training(agent: Agent, worlds: Worlds, seed: int, numbers: range) -> Episode:
    """The frames and tiles of the agent's play, for a tokenizer that trains by itself."""
    seeds = [world_seed(worlds, TOKENIZER_WORLDS + seed, number) for number in numbers]
    played = play(EnvPool(Crafter), Actor(agent, len(seeds)), seeds)
    return {name: np.concatenate([each[name] for each in played]) for name in ("frames", "tiles")}


def _checksums(frames: np.ndarray) -> np.ndarray:
    return np.array([zlib.crc32(frame.tobytes()) % 256 for frame in frames], np.uint8)


def script_of(episodes: list[Episode], params: Collect) -> Script:
    """All that it takes to play these held-out episodes again."""
    return {
        "seeds": np.array(_seeds(range(len(episodes)), params), np.uint64),
        "lengths": np.array([len(episode["actions"]) for episode in episodes]),
        "actions": np.concatenate([episode["actions"] for episode in episodes]).astype(np.uint8),
        "checksums": np.concatenate([_checksums(episode["frames"]) for episode in episodes]),
    }


def replay(script: Script, numbers: range, params: Collect) -> list[Episode]:
    """Crafter repeats, so the actions give the frames. The checksums make sure of it."""
    at = (np.cumsum(script["lengths"]) - script["lengths"])[numbers]

    def recorded(envs: np.ndarray, frames: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        steps = at[envs]
        if not np.array_equal(_checksums(frames), script["checksums"][steps]):
            raise UserError(
                "Crafter draws other frames here than in the published episodes. Install the "
                "versions of crafter, numpy and pillow that requirements.lock names."
            )
        at[envs] += 1
        return script["actions"][steps].astype(np.int64)

    return _play(recorded, script["seeds"][numbers].tolist(), params)


def joined(episodes: list[Episode], first: int = 0) -> Episode:
    """As one table of steps, with the episodes numbered from `first`."""
    for number, episode in enumerate(episodes, first):
        episode["step"] = np.arange(len(episode["actions"]), dtype=np.int32)
        episode["episode"] = np.full_like(episode["step"], number)
    return {name: np.concatenate([episode[name] for episode in episodes]) for name in episodes[0]}


def shard(agent: Agent, episodes: list[Episode], first: int) -> Episode:
    """With the agent's own tokens."""
    for episode in episodes:
        episode["tokens"] = encode(agent.tokenizer, episode["frames"])
    return joined(episodes, first)
