"""Real signals and failing writes, at several points of one run."""

import filecmp
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress

import psutil
import pytest

from tests.imports import ROOT
from tests.workspaces import Workspace


def wait_for(condition, seconds=900):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"


def interrupt(workspace, file, number, whom, *stages):
    """Send a signal once a file of resume state exists. Nothing may survive, or count as done."""
    run = workspace.start(
        "rlclaims",
        "run",
        *stages,
        start_new_session=True,
        preexec_fn=hear_ctrl_c,
        stdout=subprocess.DEVNULL,
    )
    wait_for(lambda: any(workspace.path.glob(f".rlclaims/resume/{file}")) or run.poll() is not None)
    name = re.split("[@/]", file)[0]
    family = psutil.Process(run.pid).children(recursive=True)
    stage = next(p for p in family if p.cmdline()[1:3] == ["-m", f"stages.{name}"])
    os.kill({"all": -run.pid, "command": run.pid, "stage": stage.pid}[whom], number)
    assert run.wait(60) != 0
    wait_for(lambda: not any(map(alive, family)), 60)
    assert file.partition("/")[0] in workspace.stale()


def test_changed_parameters_never_resume_and_an_edit_during_a_run_is_refused(smoke, copied):
    copied.set("collect={episodes: 12, episodes_per_shard: 1}")
    interrupt(copied, "collect/*/*/episodes-00001.npz", signal.SIGKILL, "command", "collect")
    copied.set("collect.seed=1")
    run = copied.start("rlclaims", "run", "collect")
    assert next(line for line in run.stdout if line.startswith("episodes:")) == "episodes: 0/12\n"
    copied.set("collect.seed=2")
    assert "changed while it ran" in run.communicate()[0]
    assert "collect" in copied.stale()
    assert [run.info.status for run in copied.runs()[1][:2]] == ["FAILED", "KILLED"]
    shutil.copy(smoke.path / "params.yaml", copied.path)
    assert copied.run() == []
    assert filecmp.cmp(*(each.path / "data/episodes/00002.npz" for each in (smoke, copied)), False)


@pytest.mark.slow
def test_a_run_from_a_git_url_broken_again_and_again_ends_with_the_same_tables(smoke, tmp_path):
    """It also differs from the shared run in its folder, its hash seed and its workers."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    install = "install", "--quiet", "--no-deps", "--no-build-isolation", "--ignore-installed"
    subprocess.run([tmp_path / "env/bin/pip", *install, f"git+{ROOT.as_uri()}"], check=True)
    workspace = Workspace(tmp_path, tmp_path / "env").init("broken", "--set", "compute.workers=2")
    assert (workspace.path / "rlclaims").resolve() == packages / "rlclaims"

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    interrupt(workspace, "train_cer@exp2/*/*/runs-00001.npz", signal.SIGINT, "all", "train_cer")
    workspace.run("train_cer")
    assert "(resumed)" in workspace.output
    interrupt(workspace, "train_iris/*/steps-0-00000.npz", signal.SIGINT, "all")
    assert "File too large" in workspace.call("rlclaims", "run", ok=False, preexec_fn=full_disk)
    interrupt(workspace, "train_iris/*/state.pt", signal.SIGTERM, "stage")
    interrupt(workspace, "train_iris/*/steps-0-00002.npz", signal.SIGKILL, "all")
    workspace.run("train_iris")
    assert "epochs: 2/3 (resumed)" in workspace.output
    interrupt(workspace, "embed@small/*/*/boxes-00000.npz", signal.SIGKILL, "stage")
    interrupt(workspace, "sweep/*/*/readings-00001.npz", signal.SIGTERM, "command")
    workspace.run(env={"PYTHONHASHSEED": "2"})
    assert "(resumed)" in workspace.output
    assert workspace.tables() == smoke.tables()
    assert {run.info.status for run in workspace.runs()[1]} <= {"FINISHED", "KILLED", "FAILED"}
    assert not [
        *workspace.path.glob("data/**/.partial*"),
        *workspace.path.glob(".rlclaims/resume/*/*"),
    ]
