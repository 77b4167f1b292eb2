"""Time and memory of the stages that stream, on the published frames and on ten times as many.

The larger input repeats the episodes. To keep this to minutes, the encoder is a narrow, untrained
one, and both sizes embed a crop for every third frame, at 32 pixels.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import torch

from benchmarks.timing import Row
from rlclaims.artifacts.arrays import write_arrays
from rlclaims.artifacts.layout import EPISODES, MODELS
from rlclaims.artifacts.shards import Shards, write_shards
from rlclaims.iris import Agent, save_agent
from rlclaims.pipeline import workspace
from tests.profiles import sections

STAGES = "gradcam", "embed", "analyze", "ground"


def _workspace(folder: Path, times: int) -> int:
    stored, parts = Shards(EPISODES, "episodes"), []
    episodes, frames = stored.column("episode").max() + 1, times * len(stored)
    workspace.init(
        folder, workspace.profile_params("cpu", [f"embed={{crops: {frames // 3}, crop_size: 32}}"])
    )
    shutil.copytree(MODELS, folder / MODELS)
    narrow = sections("smoke", "train_iris.agent.tokenizer={channels: [8, 8], codes: 512}")
    torch.manual_seed(0)
    save_agent(Agent(narrow["train_iris"].agent), folder / MODELS / "agent.pt")
    for copy in range(times):
        for shard in stored.each():
            parts.append(folder / f"parts/{len(parts)}.npz")
            write_arrays(
                parts[-1], "episodes", shard | {"episode": shard["episode"] + copy * episodes}
            )
    write_shards(folder / EPISODES, "episodes", parts)
    return frames


def _measure(folder: Path, stage: str) -> tuple[float, float]:
    """Seconds, and the peak GB of the stage and its workers together."""
    began, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", f"stages.{stage}"]
    process = psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
        time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - began, peak / 1e9


def run() -> Iterator[Row]:
    for times in 1, 10:
        with tempfile.TemporaryDirectory() as folder:
            frames = _workspace(Path(folder), times)
            for stage in STAGES:
                took, peak = _measure(Path(folder), stage)
                yield Row(f"`{stage}`, {frames:,} frames", [took], note=f"peak {peak:.1f} GB")
