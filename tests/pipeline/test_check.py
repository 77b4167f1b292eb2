from collections import namedtuple

import psutil
import pytest

from rlclaims.errors import UserError
from rlclaims.pipeline import check, machine, running
from rlclaims.pipeline.memory import workers_that_fit
from rlclaims.studies.codebooks import study
from tests.profiles import sections


@pytest.fixture(autouse=True)
def _large_machine_with_no_gpu(monkeypatch):
    monkeypatch.setattr(check, "_gpus", list)
    monkeypatch.setattr(study, "find_weights", lambda *name: None)
    resources(monkeypatch, 1e12, 1e12)


def resources(monkeypatch, memory, disk):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: namedtuple("M", "total")(memory))
    monkeypatch.setattr(check.shutil, "disk_usage", lambda path: namedtuple("D", "free")(disk))


def test_it_names_the_device(monkeypatch):
    assert check.check_machine(sections("cpu")).device == "cpu"
    with pytest.raises(UserError, match="PyTorch sees 0 of the 1 GPUs"):
        check.check_machine(sections("smoke", "compute.device=cuda"))
    monkeypatch.setattr(check, "_gpus", lambda: ["NVIDIA H200"])
    assert check.check_machine(sections("paper")).device == "NVIDIA H200"
    assert check.check_machine(sections("cpu", "compute.device=cpu")).device == "cpu"
    with pytest.raises(UserError, match="sees 1 of the 2 GPUs"):
        check.check_machine(sections("paper", "train_iris.devices=2"))


def test_a_gpus_work_is_refused_on_a_cpu_that_nobody_chose():
    with pytest.raises(UserError, match=r"train_iris would take about \d+ days.*driver 580"):
        check.check_machine(sections("paper"))
    with pytest.raises(UserError, match="train_tokenizer would take"):
        check.check_machine(sections("cpu", "train_tokenizer.retrain=true"))
    assert check.check_machine(sections("paper", "compute.device=cpu")).minutes > 60 * 24
    replay = running.studies_behind(["train_cer@exp1", "analyze_cer"])
    assert check.check_machine(sections("paper"), replay).minutes < 60 * 24


def test_what_cannot_fit_is_refused_with_the_keys_that_matter(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    resources(monkeypatch, 1e9, 1e12)
    with pytest.raises(UserError, match="GB of memory, and there is 1 GB"):
        check.check_machine(sections("smoke"))
    resources(monkeypatch, 1e12, 1e6)
    with pytest.raises(UserError, match=r"GB of disk.*collect\.episodes"):
        check.check_machine(sections("smoke", "collect.episodes=100000"))
    with pytest.raises(UserError, match=r"GB of disk.*train_cer\.experiments"):
        check.check_machine(sections("smoke", "train_cer.experiments.exp1.episodes=1000000"))


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("train_cer.learning.hidden=[65536, 65536]", "hidden"),
        ("train_iris.agent.world_model.width=65536", "train_iris.agent.world_model"),
        ("train_iris.agent.tokenizer.channels=[32, 65536]", "train_iris.agent.tokenizer"),
        ("train_iris.agent.actor_critic.memory=65536", "train_iris.agent.actor_critic"),
        ("train_iris.collection.steps=5000", "train_iris.collection.steps"),
        ("train_controls.optimization.batch=65536", "train_controls.tokenizer, or optimization"),
    ],
)
def test_a_network_that_is_too_large_is_refused_by_its_own_keys(monkeypatch, setting, named):
    resources(monkeypatch, 24e9, 1e12)
    with pytest.raises(UserError, match=f"GB of memory.*Lower {named}"):
        check.check_machine(sections("cpu", setting))


def test_many_cores_get_no_more_workers_than_fit_in_memory(monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: 64)
    for memory, workers in (4e9, 1), (17e9, 8), (1e12, 64):  # twice 9 processes take 14.4 GB
        resources(monkeypatch, memory, 1e12)
        assert workers_that_fit(2e9) == workers
        assert check.check_machine(sections("cpu")).memory_gb <= memory / 1e9
    resources(monkeypatch, 16e9, 1e12)
    with pytest.raises(UserError, match=r"Lower compute\.workers"):
        check.check_machine(sections("cpu", "compute.workers=64"))
