"""The held-out episodes that the study looks at."""

import numpy as np

from rlclaims.codes.protocol import encode
from rlclaims.envs.crafter import Crafter
from rlclaims.envs.pool import EnvPool
from rlclaims.envs.screen import ACTIONS
from rlclaims.iris.play import Actor, Blind, Episode, Policy, Worlds, play, world_seed
from rlclaims.studies.codebooks.params import Collect
from rlclaims.studies.codebooks.subject import Subject


def groups(params: Collect) -> list[range]:
    size = params.episodes_per_shard
    return [
        range(params.episodes)[start : start + size] for start in range(0, params.episodes, size)
    ]


def play_held_out(policy: Policy, numbers: range, params: Collect) -> list[Episode]:
    seeds = [world_seed(Worlds.HELD_OUT, params.seed, number) for number in numbers]
    return play(EnvPool(lambda: Crafter(params.max_steps)), policy, seeds)


def collect(subject: Subject, numbers: range, params: Collect) -> Episode:
    """One shard. A bare tokenizer has no policy, and is shown random play."""
    agent = subject.agent
    policy: Policy = (
        Actor(agent, len(numbers), params.temperature) if agent else Blind(np.ones(ACTIONS))
    )
    episodes = play_held_out(policy, numbers, params)
    for number, episode in zip(numbers, episodes, strict=True):
        episode["step"] = np.arange(len(episode["actions"]), dtype=np.int32)
        episode["episode"] = np.full_like(episode["step"], number)
        episode["tokens"] = encode(subject.tokenizer, episode["frames"])
    return {name: np.concatenate([episode[name] for episode in episodes]) for name in episodes[0]}
