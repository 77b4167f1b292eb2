"""The user's files that the codebook study's stages depend on."""

from functools import partial
from typing import Any

from rlclaims.artifacts.layout import INPUTS
from rlclaims.studies.record import Input


def _built(factory: str) -> str:
    from rlclaims.studies.codebooks.factories import fingerprint

    return fingerprint(factory, INPUTS.absolute())


def _model(source: str, path: str | None) -> Input:
    if path and source == "factory":
        return Input(modules=[path.partition(":")[0]], more=partial(_built, path))
    return Input(file=path)


def inputs(params: Any) -> dict[str, Input]:
    models = params["models"]["studied"].items()
    folder = params["collect"].get("recordings")
    return {
        "agent": Input(file=params["train_iris"]["checkpoint"]),
        "recordings": Input(files=folder and f"{folder}/[!.]*.npz"),
        **{f"model-{name}": _model(each["source"], each.get("path")) for name, each in models},
    }
