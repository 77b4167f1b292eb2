import subprocess
import sys

from tests.imports import ROOT

FAULTS = """
import os, sys
from benchmarks.gpu import __main__ as benchmark
from benchmarks.gpu.setting import check

def raises(setting):
    raise MemoryError

def crashes(setting):
    os._exit(9)

def differs(setting):
    yield check("undefined", float("nan"), 1)
    yield check("close", 0.5, 1)

benchmark.TIMED, benchmark.UNTIMED, benchmark.played = (raises, crashes), (differs,), list
sys.exit(benchmark.main())
"""


def run(program, *arguments):
    command = [sys.executable, "-c", program, *arguments, "--device", "cpu"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def test_it_runs_tiny_with_nothing_that_a_bare_machine_lacks():
    absent = "dvc", "mlflow", "tests", "huggingface_hub"
    done = run(
        f"import runpy, sys; sys.modules |= dict.fromkeys({absent}); "
        "runpy.run_module('benchmarks', run_name='__main__')",
        "gpu",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("| ok |") >= 10
    assert "| The whole epoch |" in done.stdout


def test_a_failure_is_shown_and_stops_no_other_row():
    done = run(FAULTS, "--only", "raises", "crashes", "differs")
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()[4:-1]]
    failed = [(name, "FAILED") for name in ("raises", "crashes", "undefined")]
    assert [(row[0], row[-1]) for row in rows] == [*failed, ("close", "ok")]
    assert done.returncode == 1
