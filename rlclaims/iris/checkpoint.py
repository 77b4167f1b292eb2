"""An agent's file: ours, or the flat state dict that IRIS's authors release."""

import re
from os import PathLike
from pathlib import Path

import torch
from torch import Tensor

from rlclaims.artifacts.weights import read_tensors, unpack_weights, write_weights
from rlclaims.envs.screen import ACTIONS
from rlclaims.errors import UserError
from rlclaims.iris.agent import Agent
from rlclaims.iris.params import AgentParams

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
    # Attention follows each residual block in levels 2 and 3.
    (
        r"\.(?:down|up)\.([23])\.(block|attn)\.(\d)\.",
        lambda m: f".levels.{m[1]}.{2 * int(m[3]) + (m[2] == 'attn')}.",
    ),
    (r"\.(?:down|up)\.(\d)\.block\.", r".levels.\1."),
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


def _from_authors(state: dict[str, Tensor]) -> dict[str, Tensor]:
    ours = {}
    for name, tensor in state.items():
        if not _CONSTANTS.search(name):
            for pattern, replacement in _RENAMES:
                name = re.sub(pattern, replacement, name)
            pointwise = re.search(r"\.(q|k|v|proj)\.weight$", name)
            ours[name] = tensor.flatten(1) if pointwise else tensor
    for query in [name for name in ours if ".q." in name]:
        parts = [ours.pop(query.replace(".q.", f".{part}.")) for part in "qkv"]
        ours[query.replace(".q.", ".qkv.")] = torch.cat(parts)
    return ours


def save_agent(agent: Agent, path: str | PathLike[str]) -> None:
    write_weights(Path(path), "agent", agent.params.model_dump(), agent.state_dict())


def load_agent(path: str | PathLike[str]) -> Agent:
    """The agent in eval mode, on the CPU. No code in the file is ever run."""
    path = Path(path)
    content = read_tensors(path)
    authors = "tokenizer.embedding.weight" in content
    params, state = ({}, content) if authors else unpack_weights(path, "agent", content)
    try:
        state = _from_authors(state) if authors else state
        with torch.random.fork_rng(devices=[]):
            agent = Agent(AgentParams(**params), len(state["actor_critic.actor.bias"]))
        agent.load_state_dict(state)
    except (KeyError, RuntimeError, ValueError, TypeError, AttributeError) as error:
        raise UserError(f"{path} does not hold a whole IRIS agent: {str(error)[:400]}") from error
    for name, tensor in state.items():
        if not tensor.isfinite().all():
            raise UserError(f"{path} holds NaN or infinite weights, in {name}")
    return agent.eval()


def load_crafter_agent(path: Path) -> Agent:
    agent = load_agent(path)
    if agent.actions != ACTIONS:
        raise UserError(
            f"{path} is for another game: it has {agent.actions} actions, and Crafter has "
            f"{ACTIONS}."
        )
    return agent
