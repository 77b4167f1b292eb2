"""Pretrained weights, pinned by checksum. Nothing ever stands in for them."""

import hashlib
import os
from pathlib import Path

from rlclaims.errors import UserError

VGG16 = "timm/vgg16.tv_in1k", "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8"

REVISIONS = {  # so that a later upload under the same name breaks no run
    "timm/resnet50.tv_in1k": "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa",
    "timm/vgg16.tv_in1k": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
}


def find_weights(name: str, sha256: str) -> Path:
    """From the folder `RLCLAIMS_WEIGHTS` if set, else Hugging Face's cache, else its site."""
    local = f"{name.rpartition('/')[2]}.safetensors"
    revision = REVISIONS.get(name, "main")
    remedy = (
        f"Save https://huggingface.co/{name}/resolve/{revision}/model.safetensors as {local} "
        "in a folder, and set compute.weights to that folder."
    )
    folder = os.environ.get("RLCLAIMS_WEIGHTS")
    try:
        path = Path(folder, local) if folder else _download(name, revision)
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except Exception as error:  # the hub's client raises many kinds
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"The weights {name} are missing ({cause}). {remedy}") from error
    if found != sha256:
        raise UserError(f"{path} has SHA-256 {found}, not {sha256}. {remedy}")
    return path


def _download(name: str, revision: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    file = name, "model.safetensors"
    cached = try_to_load_from_cache(*file, revision=revision)
    return Path(cached if isinstance(cached, str) else hf_hub_download(*file, revision=revision))
