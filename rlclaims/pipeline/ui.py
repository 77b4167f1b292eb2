"""MLflow's own server, on loopback."""

import os
import socket
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection

from rlclaims.errors import UserError
from rlclaims.pipeline.tracking import Tracker

HOST = "127.0.0.1"
# Any other way in, MLflow opens an experiment on its LLM traces, and not on its runs.
RUNS_PAGE = "http://{host}:{port}/#/experiments/{id}/runs?workflowType=machine_learning"


def answers(port: int) -> bool:
    with suppress(OSError):
        (connection := HTTPConnection(HOST, port, timeout=5)).request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def _announce(server: int, port: int, experiments: dict[str, str]) -> None:
    while not answers(port):
        if os.getppid() != server:
            return
        time.sleep(0.2)
    links = (
        f"  {k}: {RUNS_PAGE.format(host=HOST, port=port, id=v)}" for k, v in experiments.items()
    )
    print("MLflow is ready. Ctrl-C stops it.", *links, sep="\n", flush=True)


def serve(port: int) -> None:
    """Replace this process with the server. A child prints the links once they work."""
    tracker, server = Tracker({}), os.getpid()
    if tracker.uri.startswith("http"):
        raise UserError("MLFLOW_TRACKING_URI names a server. Open that address in a browser.")
    if tracker.database and not tracker.database.exists():
        raise UserError(f"No runs are recorded in {tracker.database}. `rlclaims run` records them.")
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UserError(f"Port {port} can't be used ({cause}). Give another with --port.") from None
    tracker.close_orphans()
    experiments = tracker.experiments()
    if not os.fork():
        try:
            _announce(server, port, experiments)
        finally:
            os._exit(0)
    options = ["--backend-store-uri", tracker.uri, "--host", HOST, "--port", str(port)]
    options += ["--uvicorn-opts", "--log-level warning"]  # or each request would bury the links
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "server", *options, "--workers", "1"])
