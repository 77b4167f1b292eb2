"""numba's `njit`, with a disk cache that cannot go stale."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# numba notices an edit to a function's own file, but not to the files of those that it calls.
_HERE = Path(__file__).parent
_FILES = [*_HERE.glob("*.py"), *_HERE.parent.glob("studies/cer/*.py")]
_SOURCES = b"".join(path.read_bytes() for path in sorted(_FILES))
_CACHE = _HERE / "__pycache__" / hashlib.sha256(_SOURCES).hexdigest()[:16]


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def compile_(function: Function) -> Function:
        config: Any = numba.config
        usual, config.CACHE_DIR = config.CACHE_DIR, str(_CACHE)
        try:
            return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))
        finally:
            config.CACHE_DIR = usual

    return compile_


kernel = _compiler(fastmath=False)
inlined = _compiler(fastmath=False, inline="always")
vectorized = _compiler(fastmath={"reassoc", "contract", "nsz"})  # lets sums use SIMD
