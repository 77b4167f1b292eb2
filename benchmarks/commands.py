"""The commands that should feel instant, on the published run."""

import subprocess
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import Row, seconds

COMMANDS = "rlclaims --help", "rlclaims check", "dvc repro", "make figures"


def run() -> Iterator[Row]:
    subprocess.run(["dvc", "status", "--quiet"], check=True)  # or `dvc repro` would start training
    for command in COMMANDS:
        call = partial(subprocess.run, command.split(), check=True, capture_output=True)
        yield Row(f"`{command}`", [seconds(call) for _ in range(3)])
