"""An agent's file: ours, or a state dict in the layout of IRIS's authors."""

from os import PathLike
from pathlib import Path

import torch

from rlclaims.artifacts.weights import read_tensors, unpack_weights, write_weights
from rlclaims.envs.screen import ACTIONS
from rlclaims.errors import UserError
from rlclaims.iris import authors
from rlclaims.iris.agent import Agent
from rlclaims.iris.params import AgentParams


def save_agent(agent: Agent, path: str | PathLike[str]) -> None:
    write_weights(Path(path), "agent", agent.params.model_dump(), agent.state_dict())


def load_agent(path: str | PathLike[str], heads: int | None = None) -> Agent:
    """The agent in eval mode, on the CPU. No code in the file is ever run.

    The authors' weights don't tell the world model's attention `heads`. Unless those are given, or
    their config lies beside the file, only the tokenizer and the policy work.
    """
    path = Path(path)
    content = read_tensors(path)
    theirs = authors.find_state(content, path)
    if not theirs and "format" not in content:
        keys = ", ".join(map(str, list(content)[:3]))
        raise UserError(f"{path} holds no IRIS agent that we know. Its first keys are {keys}.")
    try:
        if theirs:
            params = authors.sizes(theirs, heads or authors.heads_beside(path))
            state = authors.renamed(theirs)
        else:
            params, state = unpack_weights(path, "agent", content)
        with torch.random.fork_rng(devices=[]):
            agent = Agent(AgentParams(**params), len(state["actor_critic.actor.bias"]))
        agent.load_state_dict(state)
    except UserError:
        raise
    except (KeyError, RuntimeError, ValueError, TypeError, AttributeError) as error:
        raise UserError(f"{path} does not hold a whole IRIS agent: {str(error)[:400]}") from error
    for name, tensor in state.items():
        if not tensor.isfinite().all():
            raise UserError(f"{path} holds NaN or infinite weights, in {name}")
    return agent.eval()


def load_crafter_agent(path: Path, heads: int | None = None) -> Agent:
    agent = load_agent(path, heads)
    if agent.actions != ACTIONS:
        raise UserError(
            f"{path} is for another game: it has {agent.actions} actions, and Crafter has "
            f"{ACTIONS}."
        )
    return agent
