"""SplitMix64 (Steele, Lea and Flood), which inlines and vectorizes where NumPy's don't."""

import numpy as np

from rlclaims.replay.compiled import inlined, kernel

REPLAY = 1  # the purpose of a buffer's draws; a caller numbers its other streams otherwise
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_HALF_WORD_LIMIT = 2**16  # up to here 32 bits give each integer its chance to one part in 65,536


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
def fill(state: np.ndarray, out: np.ndarray) -> None:
    """Uniform draws from [0, 1), of 31 bits each, so that a word gives two."""
    word, pairs = state[0], len(out) // 2
    first, second = out[:pairs], out[pairs:]
    for i in range(pairs):
        word += _GAMMA
        bits = _mix(word)
        first[i] = np.int32(bits >> np.uint64(33)) * 2.0**-31
        second[i] = np.int32(bits & np.uint64(2**31 - 1)) * 2.0**-31
    state[0] = word
    if len(out) % 2:
        out[-1] = uniform(state)


@kernel
def fill_below(state: np.ndarray, limit: int, out: np.ndarray) -> None:
    """Uniform integers from 0 to `limit` − 1."""
    word, pairs = state[0], len(out) // 2 if limit <= _HALF_WORD_LIMIT else 0
    first, second, half = out[:pairs], out[pairs:], np.uint64(32)
    for i in range(pairs):
        word += _GAMMA
        bits = _mix(word)
        first[i] = ((bits >> half) * np.uint32(limit)) >> half
        second[i] = (np.uint64(np.uint32(bits)) * np.uint32(limit)) >> half
    state[0] = word
    for i in range(2 * pairs, len(out)):
        out[i] = below(state, limit)


@kernel
def permutation(state: np.ndarray, count: int) -> np.ndarray:
    """Fisher and Yates's shuffle of 0 to `count` − 1."""
    order = np.arange(count)
    for i in range(count - 1, 0, -1):
        j = below(state, i + 1)
        order[i], order[j] = order[j], order[i]
    return order
