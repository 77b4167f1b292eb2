"""Fewer and cheaper kernel launches, which are most of a GPU's time on networks this small."""

import gc
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

import torch
from torch import Tensor

from rlclaims.iris.precision import exact_kernels

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")
WARM_UP = 2  # plain calls before a capture: they compile, and make the optimizer's state


def fused(function: Function, compiled: bool) -> Function:
    """If `compiled`, the function under `torch.compile`, whole and for fixed shapes."""
    if not compiled:
        return function
    return cast(Function, torch.compile(function, fullgraph=True, dynamic=False))


class Replayed(Generic[Result]):
    """A function that, on CUDA, is captured as one graph for each shape of its inputs.

    A replay launches the same kernels on the same memory, and runs no Python. So the function may
    neither read a tensor back to the host nor make one there, what it reads besides its inputs must
    change in place, and each call overwrites the last one's result.
    """

    def __init__(
        self, function: Callable[..., Result], device: torch.device, captured: bool
    ) -> None:
        self._function, self._device = exact_kernels()(function), device
        self._stream = torch.cuda.Stream(device) if captured and device.type == "cuda" else None
        self._calls: Counter[Any] = Counter()
        self._graphs: dict[Any, tuple[torch.cuda.CUDAGraph, list[Tensor], Result]] = {}

    def __call__(self, *inputs: Tensor) -> Result:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self._graphs:
            held = [tensor.to(self._device, copy=bool(self._stream)) for tensor in inputs]
            if not self._stream:
                return self._function(*held)
            self._calls[shapes] += 1
            if self._calls[shapes] <= WARM_UP:
                return self._warm_up(self._stream, held)
            gc.collect()  # an old graph that is freed during a capture would spoil it
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=self._stream, capture_error_mode="thread_local"):
                self._graphs[shapes] = graph, held, self._function(*held)
        graph, held, result = self._graphs[shapes]
        for place, tensor in zip(held, inputs, strict=True):
            place.copy_(tensor)
        graph.replay()
        return result

    def _warm_up(self, stream: torch.cuda.Stream, inputs: list[Tensor]) -> Result:
        """On the stream that will be captured, for which the libraries set up their workspaces."""
        torch.cuda.synchronize(self._device)
        with torch.cuda.stream(stream), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*running without CUDA graph capture")
            result = self._function(*inputs)
        torch.cuda.synchronize(self._device)
        return result
