"""What the stage `prepare` does. It runs at every `dvc repro`, so it imports little."""

from configparser import ConfigParser
from pathlib import Path

from rlclaims.artifacts.files import update_text
from rlclaims.pipeline import ownership, plan
from rlclaims.pipeline.fingerprints import Sources
from rlclaims.pipeline.inputs import write_inputs
from rlclaims.pipeline.yaml import read_yaml

VERSIONS = Path("versions.txt")


def _write_fingerprints(stages: set[str]) -> None:
    sources, libraries = Sources(), dict[str, str]()
    for stage in stages - {plan.PREPARE}:
        libraries |= sources.write(stage)["libraries"]
    sources.remember()
    update_text(VERSIONS, "".join(f"{name}=={libraries[name]}\n" for name in sorted(libraries)))


def _cache() -> Path:
    config = ConfigParser()
    config.read([".dvc/config", ".dvc/config.local"])
    return Path(".dvc", config.get("cache", "dir", fallback="cache"), "files/md5")


def prepare() -> None:
    stages, lock = plan.stages().values(), Path("dvc.lock")
    _write_fingerprints({stage.name for stage in stages})
    write_inputs(dep for stage in stages for dep in stage.deps)
    outputs = [out for stage in stages for out in stage.outs]
    ownership.guard_outputs(outputs, read_yaml(lock) if lock.exists() else {}, _cache())
    ownership.guard_reports()
