"""`make bench`: one table of our times beside their baselines. Arguments pick the groups."""

import importlib
import sys

from rlclaims.pipeline import machine

USUAL = "replay", "buffers", "iris", "codes", "calls"
ON_REQUEST = "commands", "scale"  # one needs the results of `make publish`, and one is long

if __name__ == "__main__":
    groups = sys.argv[1:] or USUAL
    if unknown := set(groups) - {*USUAL, *ON_REQUEST}:
        sys.exit(f"error: {sorted(unknown)} is not among {USUAL + ON_REQUEST}")
    print(machine.hardware(), "commit", machine.commit(), end="\n\n")
    print("| Work | Ours | Baseline | Ratio (range) | Note |\n|---|---|---|---|---|")
    for group in groups:
        for row in importlib.import_module(f"benchmarks.{group}").run():
            print("|", " | ".join(row.cells()), "|", flush=True)
