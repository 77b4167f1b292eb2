"""A user's tokenizer, which a function of theirs builds: MODULE:FACTORY."""

import hashlib
import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

import torch

from rlclaims.codes.adapters import adapted
from rlclaims.codes.protocol import CodeTokenizer
from rlclaims.errors import UserError
from rlclaims.studies.codebooks.model_params import Model


def _factory(factory: str, folder: Path) -> Any:
    module, _, name = factory.partition(":")
    if not module or not name:
        raise UserError(f"a tokenizer is given as MODULE:FACTORY, not {factory!r}")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise UserError(f"cannot import the tokenizer {factory}: {error}") from error


def build_tokenizers(factory: str, folder: Path) -> list[CodeTokenizer]:
    """Call MODULE:FACTORY, which may live in `folder`, under a fixed seed. One a codebook."""
    torch.manual_seed(0)
    make = _factory(factory, folder)
    try:
        module = make()
    except Exception as error:  # the user's code may raise anything
        raise UserError(f"{factory}() failed: {type(error).__name__}: {error}") from error
    return adapted(module)


def build_tokenizer(model: Model, folder: Path) -> CodeTokenizer:
    each = build_tokenizers(str(model.path), folder)
    if model.codebook >= len(each):
        raise UserError(f"{model.path} has no codebook {model.codebook}; they count from 0")
    return each[model.codebook]


def local_files(folder: Path) -> list[Path]:
    """The modules and packages directly in `folder` that have been imported."""
    tops = {name.partition(".")[0] for name in sys.modules} - {"rlclaims", "stages"}
    paths = (folder / f"{top}{suffix}" for top in sorted(tops) for suffix in (".py", ""))
    files = [
        Path(str(m.__file__))
        for m in list(sys.modules.values())
        if getattr(m, "__dict__", {}).get("__file__")
    ]
    return [path for path in paths if path.exists() and any(f.is_relative_to(path) for f in files)]


def fingerprint(factory: str, folder: Path) -> str:
    """Changes with a tokenizer's weights, its factory's file, or the files of its classes."""
    tokenizer: Any = build_tokenizers(factory, folder)[0]
    digest = hashlib.sha256()
    makers = [_factory(factory, folder), *map(type, tokenizer.modules())]
    modules = dict.fromkeys(inspect.getmodule(maker) for maker in makers)
    for file in filter(None, (getattr(module, "__file__", None) for module in modules)):
        digest.update(Path(file).read_bytes())
    for tensor in [tokenizer.codebook, *tokenizer.state_dict().values()]:
        digest.update(tensor.detach().flatten().contiguous().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
