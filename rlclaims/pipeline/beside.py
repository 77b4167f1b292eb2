"""A second DVC, which runs the stages that the first sends it."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any

from rlclaims.errors import UserError


class StoppedError(UserError):
    def __init__(self) -> None:
        super().__init__("The pipeline stopped; its message is above. Finished work is kept.")


def dvc_repro(*arguments: str) -> None:
    """In this process, so that stopping us stops DVC and with it the stage."""
    from dvc.cli import main

    if main(["--wait-for-lock", "repro", *arguments]):
        raise StoppedError


@contextmanager
def beside() -> Iterator[Callable[[Sequence[str]], None]]:
    """Gives the function that sends it stages. Leaving waits for them, and an error stops them."""
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    other: Any = subprocess.Popen([sys.executable, "-m", __name__], text=True, **pipes)
    relay = threading.Thread(target=lambda: [print(line, end="") for line in other.stdout])

    def send(stages: Sequence[str]) -> None:
        try:
            print(json.dumps(stages), file=other.stdin, flush=True)
        except BrokenPipeError:
            raise StoppedError from None

    relay.start()
    try:
        yield send
        send([])
        if other.wait():
            raise StoppedError
    finally:
        with suppress(BrokenPipeError):
            other.stdin.close()
        relay.join()
        other.wait()


def _serve() -> None:
    """Each line of input lists stages, and the last none. If the input closes, we end at once."""
    lines = SimpleQueue[list[str]]()

    def listen() -> None:
        with open(0, "rb", buffering=0) as pipe:  # a buffer's lock would hold up the exit
            for line in pipe:
                lines.put(json.loads(line))
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while stages := lines.get():
        dvc_repro("--single-item", *stages)


if __name__ == "__main__":
    try:
        _serve()
    except StoppedError:
        sys.exit(1)
