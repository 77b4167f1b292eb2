from pathlib import Path

import numpy as np
import pytest
import torch

from rlclaims.iris import load_agent
from tests.profiles import sections

FIXTURES = Path(__file__).parents[1] / "fixtures"


@torch.no_grad()
def test_an_agent_from_the_first_release_computes_what_it_did():
    agent, then = load_agent(FIXTURES / "0.1.0/agent.pt"), np.load(FIXTURES / "0.1.0/outputs.npz")
    frames = np.load(FIXTURES / "expected.npz")["frames"][:2]
    tokens, policy = agent.tokenizer.encode(torch.from_numpy(frames)), agent.actor_critic
    now = {
        "tokens": tokens,
        "action_logits": policy(agent.view(tokens), policy.blank(2))[0],
        "reward_logits": agent.world_model(tokens[None], torch.tensor([[0, 5]])).reward_logits,
    }
    for name, value in now.items():
        np.testing.assert_allclose(value, then[name], atol=1e-5, err_msg=name)


@pytest.mark.parametrize("compiled", [True, False])
def test_compiling_is_still_asked_for_under_imagination(compiled):
    iris = sections("cpu", f"train_iris.imagination.compiled={compiled}")["train_iris"]
    assert iris.compiled is compiled
