"""`rlclaims ui`, and a tracking server, both on loopback."""

import os
import re
import signal
import socket
import subprocess
from contextlib import contextmanager
from urllib.request import urlopen

import pytest

from rlclaims.pipeline.store import QUIET
from rlclaims.pipeline.ui import answers
from tests.pipeline.test_interruptions import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        return ours.getsockname()[1]


@contextmanager
def serving(workspace, *command, **options):
    port = free_port()
    command = *command, "--port", str(port)
    server = workspace.start(*command, env=QUIET, start_new_session=True, **options)
    try:
        yield server, port
    finally:
        os.killpg(server.pid, signal.SIGKILL)


def test_ui_prints_links_once_they_work_and_refuses_a_busy_port(copied):
    with serving(copied, "rlclaims", "ui") as (server, port):
        link = next(line for line in server.stdout if line.startswith("  codebooks: ")).split()[1]
        (number,) = re.findall(rf"127.0.0.1:{port}/#/experiments/(\d+)/runs", link)
        call = f"http://127.0.0.1:{port}/api/2.0/mlflow/experiments/get?experiment_id={number}"
        assert "Interpretability of Codebooks" in urlopen(call).read().decode()
        refusal = copied.call("rlclaims", "ui", "--port", str(port), ok=False)
    assert refusal.startswith(f"error: Port {port} can't be used (Address already in use)")


@pytest.mark.slow
def test_a_server_with_its_own_artifact_store_gets_a_finished_workspace(copied, home, monkeypatch):
    command = "python", "-m", "mlflow", "server", "--host", "127.0.0.1", "--workers", "1"
    stores = "--backend-store-uri", "sqlite:///all.db", "--artifacts-destination", "./files"
    with serving(home, *command, *stores, stdout=subprocess.DEVNULL) as (_, port):
        wait_for(lambda: answers(port))
        uri = f"http://127.0.0.1:{port}"
        assert copied.run(env={"MLFLOW_TRACKING_URI": uri}) == []
        client, runs = copied.runs(uri)
        named = {run.info.run_name.partition(" · ")[0]: run for run in runs}
        curve = client.get_metric_history(named["train_iris"].info.run_id, "tokenizer/perplexity")
    stages = {run.data.tags["label"] for run in copied.runs()[1]} - {"judge", "plot"}
    assert {run.data.tags["label"] for run in runs} == stages
    assert {run.info.status for run in runs} == {"FINISHED"}
    assert [point.step for point in curve] == [1, 2]
    assert len(list(home.path.glob("files/*/*/artifacts/report.html"))) == 2
    assert list(home.path.glob(f"files/*/{named['train_iris'].info.run_id}/*/reconstructions.png"))
