"""Checkpoints in the layout of IRIS's authors: finding the weights, their sizes and our names."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from ruamel.yaml import YAML, YAMLError
from torch import Tensor

from rlclaims.envs.screen import FRAME
from rlclaims.errors import UserError

State = dict[str, Tensor]
CODEBOOK = "tokenizer.embedding.weight"
CONFIGS = "config/trainer.yaml", ".hydra/config.yaml", "config/world_model/default.yaml"
_WRAPPERS = re.compile(r"(?:^|(?<=\.))(?:_orig_mod|module)\.")  # torch.compile's and DDP's
_CONSTANTS = re.compile(r"\.attn\.mask$|^world_model\.head_\w+\.indices$|^tokenizer\.lpips\.")
_RENAMES = (
    (r"\.conv_in\.", ".stem."),
    (r"\.conv_out\.", ".out."),
    (r"\.norm_out\.|\.ln_f\.", ".norm."),
    (r"\.pre_quant_conv\.", ".encoder.project."),
    (r"\.post_quant_conv\.", ".decoder.project."),
    (r"\.embedding\.weight", ".codebook"),
    (r"\.mid\.block_1\.", ".middle.0."),
    (r"\.mid\.attn_1\.", ".middle.1."),
    (r"\.mid\.block_2\.", ".middle.2."),
    (r"\.down\.(\d)\.downsample\.conv\.", r".downsample.\1."),
    (r"\.up\.(\d)\.upsample\.conv\.", lambda m: f".upsample.{int(m[1]) - 1}."),
    (r"\.proj_out\.|\.attn\.proj\.", ".proj."),
    (r"\.attn\.(q)uery\.|\.attn\.(k)ey\.|\.attn\.(v)alue\.", r".\1\2\3."),
    (r"\.ln(\d)\.", r".norm\1."),
    (r"\.pos_emb\.", ".transformer.places."),
    (r"\.embedder\.embedding_tables\.0\.", ".embed_action."),
    (r"\.embedder\.embedding_tables\.1\.", ".embed_token."),
    (r"\.head_observations\.head_module\.", ".token_head."),
    (r"\.head_(reward|end)s\.head_module\.", r".\1_head."),
    (r"^actor_critic\.conv(\d)\.", lambda m: f"actor_critic.convs.{int(m[1]) - 1}."),
    (r"_linear\.", "."),
)


def _flat(content: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Tensor]]:
    for name, value in content.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        elif torch.is_tensor(value):
            yield _WRAPPERS.sub("", f"{prefix}{name}"), value


def find_state(content: Mapping[Any, Any], path: Path) -> State:
    """Wherever it is nested, and under whatever prefix. Empty if there is none."""
    flat = dict(_flat(content))
    prefixes = [name.removesuffix(CODEBOOK) for name in flat if name.endswith(CODEBOOK)]
    if len(prefixes) > 1:
        raise UserError(f"{path} holds several agents, under {prefixes}. Save one by itself.")
    networks = tuple(
        f"{p}{n}." for p in prefixes for n in ("tokenizer", "world_model", "actor_critic")
    )
    return {n.removeprefix(prefixes[0]): flat[n] for n in flat if n.startswith(networks)}


def heads_beside(path: Path) -> int | None:
    """From the config that their trainer keeps beside the folder `checkpoints`."""
    folders = path.absolute().parents[:2]
    for file in filter(Path.is_file, (folder / name for folder in folders for name in CONFIGS)):
        try:
            config = YAML(typ="safe").load(file)
        except YAMLError as error:
            raise UserError(f"{file} is not valid YAML: {error}") from None
        if heads := config.get("world_model", config).get("num_heads"):
            return heads
    return None


def _numbers(state: State, pattern: str) -> set[int]:
    return {int(found[1]) for name in state if (found := re.match(pattern, name))}


def sizes(state: State, heads: int | None) -> dict[str, Any]:
    """The content of an `AgentParams`."""
    encoder, (codes, depth) = r"tokenizer\.encoder\.down\.", state[CODEBOOK].shape
    levels = sorted(_numbers(state, rf"{encoder}(\d+)"))
    channels = [len(state[f"tokenizer.encoder.down.{i}.block.0.conv1.bias"]) for i in levels]
    if len(set(channels)) > 1:
        raise ValueError(
            f"its tokenizer's levels differ in width, {channels}; see docs/own-model.md"
        )
    places, width = state["world_model.pos_emb.weight"].shape
    return {
        "tokenizer": {
            "channels": channels,
            "encoder_blocks": len(_numbers(state, rf"{encoder}0\.block\.(\d+)")),
            "decoder_blocks": len(_numbers(state, r"tokenizer\.decoder\.up\.0\.block\.(\d+)")),
            "attention_at": sorted(FRAME >> i for i in _numbers(state, rf"{encoder}(\d+)\.attn")),
            "codes": codes,
            "code_dim": depth,
        },
        "world_model": {
            "context": places // ((FRAME >> levels[-1]) ** 2 + 1),
            "layers": len(_numbers(state, r"world_model\.transformer\.blocks\.(\d+)")),
            "width": width,
            "heads": heads,
        },
    }


def renamed(state: State) -> State:
    attending = _numbers(state, r"tokenizer\.encoder\.down\.(\d+)\.attn")

    def in_level(found: re.Match[str]) -> str:
        """Where a level has attention, it follows each residual block."""
        level, block = int(found[1]), int(found[3])
        return f".levels.{level}.{block * (1 + (level in attending)) + (found[2] == 'attn')}."

    ours = {}
    for name, tensor in state.items():
        if not _CONSTANTS.search(name):
            name = re.sub(r"\.(?:down|up)\.(\d)\.(block|attn)\.(\d+)\.", in_level, name)
            for pattern, replacement in _RENAMES:
                name = re.sub(pattern, replacement, name)
            pointwise = re.search(r"\.(q|k|v|proj)\.weight$", name)
            ours[name] = tensor.flatten(1) if pointwise else tensor
    for query in [name for name in ours if ".q." in name]:
        parts = [ours.pop(query.replace(".q.", f".{part}.")) for part in "qkv"]
        ours[query.replace(".q.", ".qkv.")] = torch.cat(parts)
    return ours
