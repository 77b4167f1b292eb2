"""More than one machine, on loopback."""

import subprocess

import numpy as np
import pytest
import torch

from tests.imports import ROOT
from tests.pipeline.test_interruptions import wait_for

pytestmark = pytest.mark.slow
RANKS = """
from pathlib import Path
import torch
from lightning_modules.iris import IrisTraining
from tests.iris.toy import SETTINGS, Signal
from tests.profiles import sections

short = [f"train_iris.{name}.updates=15" for name in ("tokenizer", "world_model", "actor_critic")]
training = IrisTraining(sections("smoke", *SETTINGS, *short)["train_iris"], Signal, Path("state"))
torch.save(training.fit(devices=2).state_dict(), f"rank{training.global_rank}.pt")
torch.distributed.barrier()
"""


def test_two_dask_workers_give_the_local_results_though_one_is_killed(smoke, copied):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        options = "--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"
        command = "python", "-m", "dask", "worker", cluster.scheduler_address, *options
        workers = [copied.start(*command, stdout=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            copied.set(f"compute.scheduler={cluster.scheduler_address}")
            run = copied.start(
                "dvc", "repro", "-sf", "collect", "gradcam", "embed", "train_cer@exp1"
            )
            wait_for(lambda: sum(map(bool, client.processing().values())) == 2)
            workers[0].kill()
            output = run.communicate(timeout=400)[0]
        finally:
            for worker in workers:
                worker.kill()
    assert run.returncode == 0, output
    for file in (smoke.path / "data").rglob("*.np?"):
        assert file.read_bytes() == (copied.path / file.relative_to(smoke.path)).read_bytes(), file


def test_two_ranks_see_different_data_and_end_with_equal_weights(home):
    """Even inside a SLURM job of one task, where Lightning by default would start no second."""
    (home.path / "ranks.py").write_text(RANKS)
    home.call("python", "ranks.py", env={"PYTHONPATH": str(ROOT), "SLURM_NTASKS": "1"})
    first, second = (
        np.load(home.path / f"state/steps-{rank}-00000.npz")["frames"] for rank in "01"
    )
    assert not np.array_equal(first, second)
    torch.testing.assert_close(
        *(torch.load(home.path / f"rank{rank}.pt") for rank in "01"), rtol=0, atol=0
    )


def test_a_parameter_alone_trains_on_two_ranks(smoke, home):
    workspace = home.init("ranks", "--set", "train_iris.devices=2")
    assert workspace.run("train_iris") == ["train_iris"]
    assert (workspace.path / "models/agent.pt").read_bytes() != (
        smoke.path / "models/agent.pt"
    ).read_bytes()
    assert [run.info.status for run in workspace.runs()[1]] == ["FINISHED"]
