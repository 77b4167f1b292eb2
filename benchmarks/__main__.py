"""`make bench`: one table of our times beside their baselines. Arguments pick the groups."""

import importlib
import runpy
import sys

from rlclaims.pipeline import machine

USUAL = "replay", "buffers", "sb3", "iris", "codes", "calls", "growth"
ON_REQUEST = "commands", "scale"  # one needs the results of `make publish`, and one is long

if __name__ == "__main__":
    groups = sys.argv[1:] or USUAL
    if groups[0] == "gpu":  # it has options and a table of its own, and exits
        del sys.argv[1]
        runpy.run_module("benchmarks.gpu", run_name="__main__")
    if unknown := set(groups) - {*USUAL, *ON_REQUEST}:
        sys.exit(f"error: {sorted(unknown)} is not among {USUAL + ON_REQUEST}; gpu runs alone")
    print(machine.hardware(), "commit", machine.commit(), end="\n\n")
    print("| Work | Ours | Baseline | Ratio (range) | Note |\n|---|---|---|---|---|")
    for group in groups:
        for row in importlib.import_module(f"benchmarks.{group}").run():
            print("|", " | ".join(row.cells()), "|", flush=True)
