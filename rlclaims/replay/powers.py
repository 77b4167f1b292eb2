"""x ** y over an array, in arithmetic that vectorizes. libm's `powf` takes one number at a time."""

import numpy as np

from rlclaims.replay.compiled import vectorized

_MANTISSA_BITS = 23
_ROOT_HALF = int(np.float32(0.5**0.5).view(np.int32))
_LOG2 = tuple(np.float32(2 / np.log(2) / n) for n in (7, 5, 3, 1))  # of (1 + t) / (1 − t), over t
_EXP2 = tuple(np.float32(np.log(2) ** n / np.prod(range(1, n + 1))) for n in range(6, -1, -1))


@vectorized
def raise_to(values: np.ndarray, exponent: float) -> None:
    """In place, for positive float32 values and an exponent in [0, 1], to a few parts a million."""
    one, power = np.float32(1), np.float32(exponent)
    for i in range(len(values)):
        bits = np.float32(values[i]).view(np.int32)
        octave = np.int32(np.int32(bits - _ROOT_HALF) >> _MANTISSA_BITS)
        mantissa = np.int32(bits - (octave << _MANTISSA_BITS)).view(np.float32)  # √½ to √2
        t = (mantissa - one) / (mantissa + one)
        series = np.float32(0)
        for coefficient in _LOG2:
            series = series * (t * t) + coefficient
        logarithm = power * (np.float32(octave) + t * series)
        whole = np.rint(logarithm)
        series = np.float32(0)
        for coefficient in _EXP2:
            series = series * (logarithm - whole) + coefficient
        scaled = np.float32(series).view(np.int32) + (np.int32(whole) << _MANTISSA_BITS)
        values[i] = np.int32(scaled).view(np.float32)
