"""SplitMix64 (Steele, Lea and Flood), which inlines and vectorizes where NumPy's don't."""

import numpy as np

from rlclaims.replay.compiled import inlined, kernel

REPLAY = 1  # the purpose of a buffer's draws; a caller numbers its other streams otherwise
_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def stream(seed: int | None, purpose: int) -> np.ndarray:
    """A generator's state: one word, advanced in place."""
    return np.random.SeedSequence(seed, spawn_key=(purpose,)).generate_state(1, np.uint64)


@inlined
def _mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def _unit(word: np.uint64) -> float:
    return np.int64(_mix(word) >> np.uint64(11)) * 2.0**-53


@inlined
def uniform(state: np.ndarray) -> float:
    state[0] += _GAMMA
    return _unit(state[0])


@inlined
def below(state: np.ndarray, limit: int) -> int:
    return int(uniform(state) * limit)


@kernel
def fill(state: np.ndarray, limit: float, out: np.ndarray) -> None:
    """Uniform draws from [0, limit), rounded down if `out` holds integers."""
    word = state[0]
    for i in range(len(out)):
        word += _GAMMA
        out[i] = _unit(word) * limit
    state[0] = word
