"""The model under study: an IRIS agent, ours or the user's, or a bare tokenizer."""

import hashlib
import importlib
import inspect
import sys
from pathlib import Path
from typing import Any, NamedTuple

import torch

from rlclaims.artifacts.tables import read_json
from rlclaims.codes.protocol import CodeTokenizer, Shape, check_tokenizer
from rlclaims.errors import UserError
from rlclaims.iris.agent import Agent
from rlclaims.iris.checkpoint import load_agent


class Subject(NamedTuple):
    tokenizer: CodeTokenizer
    shape: Shape
    agent: Agent | None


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
    check_tokenizer(tokenizer)
    return tokenizer.cpu().eval()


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


def load_subject(models: Path, device: str = "cpu") -> Subject:
    source = read_json(models / "source.json")
    agent = None if source["factory"] else load_agent(models / "agent.pt").to(device)
    tokenizer: Any = (
        agent.tokenizer if agent else build_tokenizer(source["factory"], models.parent / "inputs")
    )
    return Subject(tokenizer.to(device), check_tokenizer(tokenizer), agent)
