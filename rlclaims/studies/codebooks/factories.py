"""A user's tokenizer, which a function of theirs builds: MODULE:FACTORY."""

import hashlib
import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

import torch

from rlclaims.codes.protocol import CodeTokenizer, check_tokenizer
from rlclaims.errors import UserError


def _factory(factory: str, folder: Path) -> Any:
    module, _, name = factory.partition(":")
    if not module or not name:
        raise UserError(f"a tokenizer is given as MODULE:FACTORY, not {factory!r}")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise UserError(f"cannot import the tokenizer {factory}: {error}") from error


def build_tokenizer(factory: str, folder: Path) -> CodeTokenizer:
    """Call MODULE:FACTORY, which may live in `folder`, under a fixed seed."""
    torch.manual_seed(0)
    tokenizer = _factory(factory, folder)()
    if isinstance(tokenizer, torch.nn.Module):
        tokenizer.cpu().eval()  # first, or the check would move its batch norms and its codebook
    check_tokenizer(tokenizer)
    return tokenizer


def fingerprint(factory: str, folder: Path) -> str:
    """Changes with a tokenizer's weights, its factory's file, or the files of its classes."""
    tokenizer: Any = build_tokenizer(factory, folder)
    digest = hashlib.sha256()
    makers = [_factory(factory, folder), *map(type, tokenizer.modules())]
    modules = dict.fromkeys(inspect.getmodule(maker) for maker in makers)
    for file in filter(None, (getattr(module, "__file__", None) for module in modules)):
        digest.update(Path(file).read_bytes())
    for tensor in [tokenizer.codebook, *tokenizer.state_dict().values()]:
        digest.update(tensor.detach().flatten().contiguous().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
