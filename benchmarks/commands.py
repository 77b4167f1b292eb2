"""The commands that should feel instant, on the published run."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import Row, seconds

COMMANDS = "rlclaims --help", "rlclaims check", "dvc repro", "make figures"

# As much as the heaviest stages record together, in a new process.
RECORD = """
import pathlib
from rlclaims.pipeline.tracking import Tracker
tracker = Tracker({})
run = tracker.start("cer", "stage", dict.fromkeys(map(str, range(200))), "")
for step in range(36):
    tracker.log(run, [(step, dict.fromkeys("abcdefghij", 1.0))])
for child in range(16):
    curve = [(step, {"return": 1.0}) for step in range(50)]
    tracker.log(tracker.start("cer", "child", {}, "", run), curve)
tracker.attach_folder(run, pathlib.Path("reports/codebooks"))
tracker.end("FINISHED")
assert tracker.working
"""


def run() -> Iterator[Row]:
    subprocess.run(["dvc", "repro", "--quiet", "prepare"], check=True)
    status = subprocess.run(["dvc", "status", "--json"], check=True, capture_output=True)
    if stale := set(json.loads(status.stdout)) - {"prepare"}:
        sys.exit(f"error: `dvc repro` would run {sorted(stale)}. Run `make publish` first.")
    for command in COMMANDS:
        call = partial(subprocess.run, command.split(), check=True, capture_output=True)
        yield Row(f"`{command}`", [seconds(call) for _ in range(3)])
    with tempfile.TemporaryDirectory() as store:
        env = os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{store}/runs.db"}
        record = partial(subprocess.run, [sys.executable, "-c", RECORD], check=True, env=env)
        record()  # creates the store
        yield Row("Recording a stage in MLflow, at most", [seconds(record) for _ in range(3)])
