"""What `rlclaims init` does with its options: changed parameters, and files for `inputs/`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rlclaims.errors import UserError
from rlclaims.studies.codebooks.model_params import DECODER_INPUT, ENCODER
from rlclaims.studies.codebooks.shipped import shipped

AGENT, RECORDINGS = "checkpoint.pt", "episodes"
YOURS = "yours"
Entries = dict[str, dict[str, Any]]  # of `models.studied`


def judge_own(content: Any, own: Entries) -> None:
    """Put the user's models before ours, and make the verdicts speak of the first."""
    models, first = content["models"], next(iter(own))
    plays = any(each["source"] == "agent" for each in own.values())  # in place of our agent
    ours = {n: m for n, m in models["studied"].items() if not (plays and m["source"] == "agent")}
    if taken := sorted(own.keys() & ours.keys()):
        raise UserError(f"{taken[0]} is the name of one of our models. Choose another for yours.")
    own[first]["readings"] = [DECODER_INPUT, ENCODER]
    models["judged"], models["studied"] = first, own | ours


def _named(given: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """(option, "[NAME=]VALUE") -> (option, name, value)."""
    for number, (option, text) in enumerate(given, start=1):
        name, equals, value = text.partition("=")
        if not equals or "/" in name or Path(text).exists():
            name, value = YOURS + str(number) * (number > 1), text
        if not re.fullmatch("[a-z][a-z0-9_]{0,35}", name):
            raise UserError(f"a model's name has small letters, digits and _, unlike {name!r}")
        yield option, name, value


def _tokenizer(name: str, factory: str, files: dict[str, Path]) -> Entries:
    from rlclaims.codes.adapters import named
    from rlclaims.codes.trial import try_tokenizer
    from rlclaims.studies.codebooks.factories import build_tokenizers, local_files

    each = named(name, build_tokenizers(factory, Path.cwd()))
    for tokenizer in each.values():
        try_tokenizer(tokenizer)
    files |= {path.name: path for path in local_files(Path.cwd())}
    entry = {"source": "factory", "path": factory}
    return {own: entry | ({"codebook": q} if q else {}) for q, own in enumerate(each)}


def _checkpoint(name: str, path: Path, files: dict[str, Path], content: Any) -> Entries:
    """The first agent plays the episodes."""
    from rlclaims.iris.checkpoint import load_crafter_agent

    if AGENT not in files:
        agent = load_crafter_agent(path, content["train_iris"].get("heads"))
        content["train_iris"]["heads"], files[AGENT] = agent.params.world_model.heads, path
        return {name: {"source": "agent"}}
    load_crafter_agent(path)
    files[f"model-{name}.pt"] = path
    return {name: {"source": "checkpoint", "path": f"model-{name}.pt"}}


def _recordings(folder: Path, content: Any) -> Path:
    from rlclaims.studies.codebooks.recordings import read_recording, recordings

    for file in (files := recordings(folder)):
        read_recording(file)
    content["collect"] |= {"recordings": RECORDINGS, "episodes": len(files)}
    return folder


def apply_options(
    content: Any, models: Sequence[tuple[str, str]], episodes: Path | None, pretrained: bool
) -> dict[str, Path]:
    """Changes `content` in place, once the user's files have been tried. Returns those to link.

    `models` are ("tokenizer" or "checkpoint", its value), in the order given.
    """
    files: dict[str, Path] = {}
    own: Entries = {}
    for option, name, value in _named(models):
        if option == "checkpoint" and pretrained:
            raise UserError("--pretrained and --checkpoint each name an agent. Give one of them.")
        if option == "checkpoint":
            entries = _checkpoint(name, Path(value).expanduser(), files, content)
        else:
            entries = _tokenizer(name, value, files)
        if twice := sorted(entries.keys() & own.keys()):
            raise UserError(f"two of your models have the name {twice[0]}")
        own |= entries
    if own:
        judge_own(content, own)
    if episodes:
        files[RECORDINGS] = _recordings(episodes, content)
    if own or episodes or pretrained:
        content["collect"]["published"] = AGENT not in files and not episodes
        content["train_iris"]["checkpoint"] = AGENT
        files.setdefault(AGENT, shipped("agent.pt"))
    return files
