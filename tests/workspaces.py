"""One shared smoke run, made from a freshly built wheel, and the means to vary a copy of it."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from filelock import FileLock

from rlclaims.pipeline import params, store
from rlclaims.pipeline.yaml import read_yaml, write_yaml
from tests.imports import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]
IN_ONE_PROCESS = """
import runpy, sys
for stage in sys.argv[1:]:
    stage, *sys.argv[1:] = stage.split("@")
    runpy.run_module(f"stages.{stage}", run_name="__main__")
"""


@dataclass
class Workspace:
    path: Path
    site: Path  # where the package is installed
    output: str = ""

    def env(self, **changes):
        # Without bytecode files, a stage that dirties its own dependencies would go unnoticed.
        dropped = "PYTHONDONTWRITEBYTECODE", "MLFLOW_TRACKING_URI"
        programs = [str(self.site / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
        kept = {name: value for name, value in os.environ.items() if name not in dropped}
        return kept | {"PYTHONPATH": str(self.site), "PATH": os.pathsep.join(programs)} | changes

    def start(self, *command, env=(), **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            command, cwd=self.path, env=self.env(**dict(env)), **pipes | options
        )

    def call(self, *command, ok=True, **options):
        process = self.start(*command, **options)
        output = process.communicate()[0]
        assert (process.returncode == 0) == ok, output
        return output

    def init(self, name, *options):
        self.call("rlclaims", "init", name, "--profile", "smoke", *options)
        return Workspace(self.path / name, self.site)

    def _ran(self, *command, **options):
        """The stages that ran, but for `prepare`, which always does."""
        self.output = self.call(*command, **options)
        return re.findall(r"Running stage '(?!prepare)(.*)'", self.output)

    def run(self, *stages, **options):
        return self._ran("rlclaims", "run", *stages, **options)

    def repro(self, *stages):
        return self._ran("dvc", "repro", *stages)

    def stages(self, *labels):
        """Their scripts, in one process and without DVC, which saves their start-up."""
        return self.call("python", "-c", IN_ONE_PROCESS, *labels)

    def stale(self):
        return set(json.loads(self.call("dvc", "status", "--json", stderr=subprocess.DEVNULL)))

    def set(self, *settings):
        content = read_yaml(self.path / "params.yaml")
        for setting in settings:
            params.merge(content, params.parse_setting(setting))
        write_yaml(self.path / "params.yaml", content)

    def copy(self, path):
        return replace(self, path=shutil.copytree(self.path, path, symlinks=True))

    def json(self, name):
        return json.loads((self.path / name).read_bytes())

    def tables(self):
        """Every result that must repeat, byte for byte."""
        reports = self.path / "reports"
        files = [*reports.rglob("*.csv"), *reports.glob("*.json")]
        return {str(file.relative_to(reports)): file.read_bytes() for file in files}

    def runs(self, uri=None):
        from mlflow import MlflowClient

        client = MlflowClient(uri or store.uri_of(self.path / store.OWN))
        return client, client.search_runs([e.experiment_id for e in client.search_experiments()])


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder for all the processes of this test run."""
    base = tmp_path_factory.getbasetemp()
    return base if worker_id == "master" else base.parent


@pytest.fixture(scope="session")
def site(shared):
    with FileLock(shared / "site.lock"):
        if not (folder := shared / "site").exists():
            build = "wheel", "--no-deps", "--no-build-isolation", "-w", shared, ROOT
            subprocess.run([*PIP, *build], check=True)
            install = "install", "--no-deps", "-t", folder, *shared.glob("*.whl")
            subprocess.run([*PIP, *install], check=True)
    return folder


@pytest.fixture(scope="session")
def smoke(site, shared):
    workspace, log = Workspace(shared / "première course", site), shared / "smoke.log"
    with FileLock(shared / "smoke.lock"):
        if not workspace.path.exists():
            Workspace(shared, site).init(workspace.path.name)
            workspace.run(env={"PYTHONHASHSEED": "1"})
            log.write_text(workspace.output)
    return replace(workspace, output=log.read_text())


@pytest.fixture
def home(site, tmp_path):
    """An empty folder in which to call `init`."""
    return Workspace(tmp_path, site)


@pytest.fixture
def copied(smoke, tmp_path):
    return smoke.copy(tmp_path / "copy")
