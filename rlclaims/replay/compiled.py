"""numba's `njit`, with a disk cache that cannot go stale.

numba notices an edit to a function's own file, but not to the files of those that it calls. A
kernel may call those of its own folder and of this one, so a digest of both joins the name that it
is cached under. Where the cache lies is numba's choice, and `NUMBA_CACHE_DIR` moves it.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _digest(folder: Path) -> str:
    files = [
        file for place in (Path(__file__).parent, folder) for file in sorted(place.glob("*.py"))
    ]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def compile_(function: Function) -> Function:
        function.__qualname__ += f"_{_digest(Path(inspect.getfile(function)).parent)}"
        return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))

    return compile_


kernel = _compiler(fastmath=False)
inlined = _compiler(fastmath=False, inline="always")
vectorized = _compiler(fastmath={"contract", "nsz"})  # may fuse a product with a sum
