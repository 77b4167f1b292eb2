"""What the stage `prepare` does. It runs at every `dvc repro`, so it imports little."""

from configparser import ConfigParser
from pathlib import Path

from rlclaims.artifacts.files import update_text
from rlclaims.artifacts.layout import FINGERPRINTS, INPUTS
from rlclaims.errors import UserError
from rlclaims.pipeline import ownership, plan
from rlclaims.pipeline.fingerprints import Sources
from rlclaims.pipeline.yaml import read_yaml

VERSIONS = Path("versions.txt")


def _write_fingerprints(stages: set[str]) -> None:
    sources, libraries = Sources(), {}
    for stage in stages - {plan.PREPARE}:
        libraries |= sources.write(stage)["libraries"]
    sources.remember()
    update_text(VERSIONS, "".join(f"{name}=={libraries[name]}\n" for name in sorted(libraries)))


def _write_inputs() -> None:
    """Only the files that the parameters name count, and not the rest of `inputs/`."""
    params, digest = read_yaml(Path("params.yaml")), ownership.Digests()

    def of_file(name: str | None) -> str:
        if name and not (INPUTS / name).is_file():
            raise UserError(f"{INPUTS / name} is missing, or links to a file that has moved.")
        return digest(INPUTS / name) if name else ""

    found = {"agent": of_file(params["train_iris"].get("checkpoint"))}
    for name, model in params["models"]["studied"].items():
        if model.get("source") == "factory":
            from rlclaims.studies.codebooks.factories import fingerprint

            found[f"model-{name}"] = fingerprint(model["path"], INPUTS.absolute())
        else:
            found[f"model-{name}"] = of_file(model.get("path"))
    for name, text in found.items():
        update_text(FINGERPRINTS / "inputs" / name, text + "\n")
    digest.remember()


def _cache() -> Path:
    config = ConfigParser()
    config.read([".dvc/config", ".dvc/config.local"])
    return Path(".dvc", config.get("cache", "dir", fallback="cache"), "files/md5")


def prepare() -> None:
    stages, lock = plan.stages().values(), Path("dvc.lock")
    _write_fingerprints({stage.name for stage in stages})
    _write_inputs()
    outputs = [out for stage in stages for out in stage.outs]
    ownership.guard_outputs(outputs, read_yaml(lock) if lock.exists() else {}, _cache())
    ownership.guard_reports()
