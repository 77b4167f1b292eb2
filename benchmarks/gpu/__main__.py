"""Prints each row as it gets it. A row that fails stops no other, and makes the exit status 1.

Each group of rows has its own process, since CUDA refuses all work after some errors.
"""

import argparse
import multiprocessing
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.process import BaseProcess

import torch

from benchmarks.gpu import checks, predict
from benchmarks.gpu.epoch import epoch
from benchmarks.gpu.setting import Row, Setting, played

Group = Callable[[Setting], Iterator[Row]]
TIMED = predict.heatmaps, predict.embeddings, checks.controls
UNTIMED = checks.against_cpu, checks.captured, checks.compiled
FORK = multiprocessing.get_context("fork")  # so this process must leave CUDA alone
FAILED_ROW = 3  # an exit status that no crash gives


def _show(row: Row) -> None:
    print(f"| {' | '.join(row)} |\n", end="", flush=True)  # in one write, among other processes'


def _header(setting: Setting) -> None:
    if not setting.tiny and not torch.cuda.is_available():
        sys.exit("error: PyTorch sees no GPU. Check the driver, or try `--device cpu`.")
    name = "The CPU, at a tiny size" if setting.tiny else torch.cuda.get_device_name()
    print(f"{name}, PyTorch {torch.__version__}, {os.cpu_count()} cores\n")
    print("| Work | Measured | Wanted | |\n|---|---|---|---|", flush=True)


def _rows(group: Group, setting: Setting) -> None:
    failed = False
    try:
        for row in group(setting):
            _show(row)
            failed |= row.outcome == "FAILED"
    except Exception as error:
        traceback.print_exc()
        _show(Row(group.__name__, type(error).__name__, outcome="FAILED"))
        failed = True
    sys.exit(FAILED_ROW * failed)


def _start(group: Group, setting: Setting) -> BaseProcess:
    process = FORK.Process(target=_rows, args=(group, setting), name=group.__name__)
    process.start()
    return process


def _passes(process: BaseProcess) -> bool:
    process.join()
    if process.exitcode not in (0, FAILED_ROW):
        _show(Row(process.name, f"crashed with status {process.exitcode}", outcome="FAILED"))
    return process.exitcode == 0


def main() -> int:
    names = [group.__name__ for group in (*TIMED, *UNTIMED, epoch)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu runs tiny")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    options, began, checked = parser.parse_args(), time.monotonic(), FORK.Event()
    os.environ["RLCLAIMS_DEVICE"] = options.device
    setting = Setting(options.device, wait_until_alone=checked.wait)

    def started(*groups: Group) -> Iterator[BaseProcess]:
        return (_start(group, setting) for group in groups if group.__name__ in options.only)

    header = FORK.Process(target=_header, args=(setting,))
    header.start()
    header.join()
    if header.exitcode:
        return 1
    played()  # once for all the processes
    passed = [_passes(process) for process in started(*TIMED)]  # one after another
    epochs, others = list(started(epoch)), list(started(*UNTIMED))  # these run while it compiles
    passed += map(_passes, others)
    checked.set()
    passed += map(_passes, epochs)
    _show(setting.timing("This whole benchmark", time.monotonic() - began, "s", "under", 8 * 60))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
