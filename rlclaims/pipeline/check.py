"""What can be known to go wrong before hours are spent, and how long a run should take."""

import importlib.util
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from rlclaims.artifacts.layout import STATE
from rlclaims.errors import UserError
from rlclaims.pipeline import machine, ownership
from rlclaims.pipeline.memory import GB, needed, workers_that_fit
from rlclaims.studies.record import Sections, Study
from rlclaims.studies.registry import STUDIES

START_UP_SECONDS = 120  # of all the stages
REPORT_BYTES = 0.2 * GB
NVIDIA_DRIVER = Path("/proc/driver/nvidia"), Path("/dev/dxg")  # on Linux, and under WSL


class Needs(NamedTuple):
    minutes: float  # on a CPU
    disk_gb: float
    memory_gb: float
    device: str  # "cpu", or the GPU's name


def _gpus() -> list[str]:
    """Importing PyTorch takes seconds, so it is asked only where there is a driver."""
    if not any(path.exists() for path in NVIDIA_DRIVER):
        return []
    import torch

    usable = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return [torch.cuda.get_device_name(number) for number in range(usable)]


def _device(sections: Sections) -> str:
    wanted = sections["compute"].device
    gpus = [] if wanted == "cpu" else _gpus()
    ranks = max(getattr(section, "devices", 1) for section in sections.values())
    if (wanted == "cuda" or gpus) and len(gpus) < ranks:
        raise UserError(
            f"compute.device is {wanted}, and PyTorch sees {len(gpus)} of the {ranks} GPUs asked "
            "for. The locked PyTorch needs NVIDIA's driver 580 or later. To do without a GPU, set "
            "compute.device to cpu."
        )
    return gpus[0] if gpus else "cpu"


def _used_bytes() -> int:
    folders = Path("data"), Path(".dvc/cache"), STATE
    return sum(file.stat().st_size for folder in folders for file in ownership.files_in(folder))


def check_machine(sections: Sections, studies: Sequence[Study] = STUDIES) -> Needs:
    costs = [study.cost(sections) for study in studies]
    largest = max(costs, key=lambda cost: cost.memory_bytes)
    workers = sections["compute"].workers or workers_that_fit(largest.memory_bytes)
    if (total := psutil.virtual_memory().total) < (memory := needed(largest.memory_bytes, workers)):
        keys = largest.memory_keys if total < needed(largest.memory_bytes, 1) else "compute.workers"
        raise UserError(
            f"This run needs about {memory / GB:,.0f} GB of memory, and there is "
            f"{total / GB:.0f} GB. Lower {keys}."
        )
    disk = REPORT_BYTES + sum(cost.disk_bytes for cost in costs)
    if (free := shutil.disk_usage(".").free) < disk and free + _used_bytes() < disk:
        raise UserError(
            f"This run needs about {disk / GB:.1f} GB of disk, and {free / GB:.1f} GB is free. "
            f"Free some, or lower {max(costs, key=lambda cost: cost.disk_bytes).keys}."
        )
    if sections["compute"].scheduler and not importlib.util.find_spec("distributed"):
        raise UserError('compute.scheduler needs Dask: pip install "dask[distributed]".')
    device = _device(sections)
    for study in studies:
        study.check(sections, device)
    spread = sum(cost.core_seconds for cost in costs) / min(workers, machine.cores())
    seconds = START_UP_SECONDS + spread + sum(cost.serial_seconds for cost in costs)
    return Needs(seconds / 60, disk / GB, memory / GB, device)
