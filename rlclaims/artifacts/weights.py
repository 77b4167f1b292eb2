"""Parameters and a state dict in one file, read without running anything in it."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from rlclaims.artifacts.files import check_stamp, reading, stamp, writing
from rlclaims.errors import UserError


def write_weights(path: Path, kind: str, params: dict[str, Any], state: Mapping[str, Any]) -> None:
    with writing(path) as scratch, scratch.open("wb") as file:
        torch.save({"format": stamp(kind), "params": params, "state": state}, file)


def read_tensors(path: Path) -> dict[str, Any]:
    with reading(path):
        try:
            content = torch.load(path, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            raise UserError(
                f"{path} is refused: it is not a PyTorch file of tensors and plain values, "
                "so loading it could run code."
            ) from error
    if not isinstance(content, dict):
        raise UserError(f"{path} holds a {type(content).__name__}, not a state dict.")
    return content


def unpack_weights(path: Path, kind: str, content: dict[str, Any]) -> tuple[Any, Any]:
    check_stamp(path, kind, content.get("format"))
    with reading(path):
        return content["params"], content["state"]


def read_weights(path: Path, kind: str) -> tuple[Any, Any]:
    return unpack_weights(path, kind, read_tensors(path))
