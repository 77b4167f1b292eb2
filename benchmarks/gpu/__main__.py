"""Prints each row as it gets it. A row that fails stops no other, and makes the exit status 1."""

import argparse
import os
import sys
import time
import traceback

import torch

from benchmarks.gpu import checks, epoch, predict
from benchmarks.gpu.setting import Setting

GROUPS = {group.__name__: group for group in (*checks.GROUPS, *predict.GROUPS, epoch.epoch)}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu runs tiny")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    options, began, failed = parser.parse_args(), time.monotonic(), False
    if options.device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU. Check the driver, or try `--device cpu`.")
    name = torch.cuda.get_device_name() if options.device == "cuda" else "The CPU, at a tiny size"
    print(f"{name}, PyTorch {torch.__version__}, {os.cpu_count()} cores\n")
    print("| Work | Measured | Wanted | |\n|---|---|---|---|", flush=True)
    for group in options.only:
        os.environ["RLCLAIMS_DEVICE"] = options.device
        try:
            for row in GROUPS[group](Setting(options.device)):
                print("|", " | ".join(row), "|", flush=True)
                failed |= row.outcome == "FAILED"
        except Exception as error:
            traceback.print_exc()
            print(f"| {group} | {type(error).__name__} | | FAILED |", flush=True)
            failed = True
    print(f"\nIn all, {time.monotonic() - began:.0f} s.")
    return failed


if __name__ == "__main__":
    sys.exit(main())
