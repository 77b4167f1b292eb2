"""Each stage on a fifth of the default's data, on ten times that, and with a wide tokenizer.

Work that does not grow with the data is cut: the updates of IRIS and of the controls, the sweep's
sample and the length of a replay run. Later stages get an untrained model, and embed crops at
32 pixels.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row, cpu_seconds
from rlclaims.artifacts.tables import read_json
from rlclaims.iris import Agent, save_agent
from rlclaims.pipeline import workspace
from tests.profiles import sections
from tests.samples import untrained_tokenizer

OF_A_MODEL = "model", "gradcam", "embed", "analyze", "ground"
CODEBOOKS = "collect", "resample", "health", *(f"{stage}@small" for stage in OF_A_MODEL), "sweep"
CONTROLS = "train_controls", "controls"
STAGES = *CODEBOOKS, *CONTROLS, "train_cer@exp3", "analyze_cer", "judge", "plot", "report"
PART = 5  # the smaller size is the default's, divided by this
WIDE = {"stem": 4, "channels": (16, 32), "codes": 4096}  # 64 tokens


def _prepare(folder: Path, times: int, **sizes) -> Path:
    """A workspace with `times` the smaller size's episodes and seeds."""
    default, tokenizer = sections("cpu"), untrained_tokenizer(**sizes)
    agent = Agent(default["train_iris"].agent.model_copy(update={"tokenizer": tokenizer.params}))
    agent.tokenizer = tokenizer
    save_agent(agent, checkpoint := folder.with_suffix(".pt"))
    kept, seeds = (
        ("collect", "analyze", "ground", "plot"),
        default["train_cer"].readings["literal"].seeds // PART,
    )
    content = workspace.profile_params(
        "smoke",
        [
            "compute.workers=0",
            "train_iris.checkpoint=agent.pt",
            "models.studied.patches=null",
            *(f"{name}={default[name].model_dump_json()}" for name in kept),
            f"collect={{seed: 7, episodes: {times * default['collect'].episodes // PART}}}",
            f"embed={{crops: {times * default['embed'].crops // PART}, crop_size: 32}}",
            f"train_cer.readings.literal={{first_seed: 7000, seeds: {times * seeds}}}",
            "train_cer.experiments.exp3.grid={size: 20, timeout: 600}",
            "train_cer.learning.length=0.25",
        ],
    )
    content["train_cer"]["experiments"] = {"exp3": content["train_cer"]["experiments"]["exp3"]}
    workspace.init(folder, content, {"agent.pt": checkpoint})
    return folder


def _measure(folder: Path, stage: str) -> tuple[float, str]:
    """CPU seconds with start-up, and the memory of the stage and its workers together."""
    command = [sys.executable, "-m", *f"stages.{stage}".split("@")]
    env = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}
    took = cpu_seconds(
        lambda: subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    )
    record = folder / f"data/provenance/{stage.replace('@', '-')}.json"
    return took, f"{read_json(record)['memory_gb']:.1f} GB" if record.exists() else ""


def _training(folder: Path, times: int) -> tuple[float, str]:
    """With `times` the smaller size's real steps, and a tenth of its updates."""
    default = sections("cpu")["train_iris"]
    settings = [f"{name}.updates={phase.updates // 10}" for name, phase in default.phases.items()]
    settings += ["seed=7", f"collection.steps={times * default.collection.steps // PART}"]
    workspace.init(folder, workspace.profile_params("cpu", [f"train_iris.{s}" for s in settings]))
    return _measure(folder, "train_iris")


def _row(work: str, measured: tuple[float, str], times: int, once: float) -> Row:
    return Row(work, [measured[0]], f"{times} × {once:.3g} s", [times * once], measured[1])


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        (once, _), more = (_training(Path(name, f"training{times}"), times) for times in (1, 10))
        yield _row("`train_iris`, ten times the data", more, 10, once)
        usual, large = (_prepare(Path(name, f"times{times}"), times) for times in (1, 10))
        wide = _prepare(Path(name, "wide"), 1, **WIDE)
        for folder in usual, large, wide:
            for stage in "prepare", "train_tokenizer", "train_iris":  # which takes the model in
                _measure(folder, stage)
        for stage in STAGES:
            once, _ = _measure(usual, stage)
            cases = [(large, "ten times the data", 10), (wide, "64 tokens of 4,096 codes", 4)]
            for folder, case, times in cases[: 1 + (stage in CODEBOOKS)]:
                yield _row(f"`{stage}`, {case}", _measure(folder, stage), times, once)
