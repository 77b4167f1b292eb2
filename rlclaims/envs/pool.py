"""Many environments stepped together, spread over a few processes.

Gymnasium's AsyncVectorEnv takes a process for each environment, which costs more than a step.
"""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import gymnasium
import numpy as np

MakeEnv = Callable[[], gymnasium.Env[Any, Any]]
Call = tuple[int, str, int]  # environment, "reset" or "step", seed or action


class _Host:
    def __init__(self, make_env: MakeEnv) -> None:
        self.make_env = make_env
        self.envs: dict[int, gymnasium.Env[Any, Any]] = {}

    def __call__(self, index: int, method: str, argument: int) -> Any:
        if index not in self.envs:
            self.envs[index] = self.make_env()
        env = self.envs[index]
        return env.reset(seed=argument) if method == "reset" else env.step(argument)


def _serve(make_env: MakeEnv, pipe: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for end in inherited:  # or the pipe would stay open after the parent has died
        end.close()
    host = _Host(make_env)
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send([host(*call) for call in pipe.recv()])


class EnvPool:
    """Environment i lives in process i mod `workers`, and process 0 is the caller's own."""

    def __init__(self, make_env: MakeEnv, workers: int = 1) -> None:
        self._host = _Host(make_env)
        self._pipes: list[Connection] = []
        self._processes = []
        context = multiprocessing.get_context("fork")  # workers never touch torch
        for _ in range(workers - 1):
            ours, theirs = context.Pipe()
            self._pipes.append(ours)
            process = context.Process(
                target=_serve, args=(make_env, theirs, self._pipes), daemon=True
            )
            process.start()
            theirs.close()
            self._processes.append(process)

    def reset(self, envs: Sequence[int] | np.ndarray, seeds: Sequence[int]) -> list[Any]:
        return self._call([(int(i), "reset", int(s)) for i, s in zip(envs, seeds, strict=True)])

    def step(self, envs: Sequence[int] | np.ndarray, actions: np.ndarray) -> list[Any]:
        return self._call([(int(i), "step", int(a)) for i, a in zip(envs, actions, strict=True)])

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.join()

    def _call(self, calls: list[Call]) -> list[Any]:
        workers = len(self._pipes) + 1
        ours, *theirs = ([c for c in calls if c[0] % workers == w] for w in range(workers))
        for pipe, share in zip(self._pipes, theirs, strict=True):
            pipe.send(share)
        replies = [iter([self._host(*call) for call in ours])]
        replies += [iter(pipe.recv()) for pipe in self._pipes]
        return [next(replies[call[0] % workers]) for call in calls]
