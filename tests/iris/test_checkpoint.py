"""The importer and all three networks, against what the authors' implementation computes."""

import os
import re

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from rlclaims.errors import UserError
from rlclaims.iris import load_agent, save_agent
from rlclaims.iris.actor_critic import lambda_returns
from rlclaims.iris.checkpoint import load_crafter_agent
from rlclaims.iris.tokenizer import to_images, tokenizer_losses
from rlclaims.iris.world_model import reward_classes, world_model_losses
from tests.imports import ROOT
from tests.profiles import sections

EXPECTED = {k: torch.as_tensor(v) for k, v in np.load(ROOT / "tests/fixtures/expected.npz").items()}
INPUTS = {"frames", "actions", "rewards", "ends", "lambda_ends"}


@torch.no_grad()
def test_every_array_matches(full_agent):
    frames, paper = EXPECTED["frames"], sections("paper")["train_iris"]
    actions, rewards, ends = (EXPECTED[name].view(1, 4) for name in ("actions", "rewards", "ends"))
    output, tokens = full_agent.tokenizer(frames), full_agent.tokenizer.encode(frames)
    terms = tokenizer_losses(output, paper.tokenizer_loss, F.mse_loss)
    out = full_agent.world_model(tokens[None], actions)
    losses = world_model_losses(
        out, tokens[None], reward_classes(rewards, 0), ends, torch.ones(1, 4, dtype=bool)
    )
    memory, logits, values = full_agent.actor_critic.blank(1), [], []
    for image in to_images(frames):
        logit, value, memory = full_agent.actor_critic(image[None], memory)
        logits, values = [*logits, logit], [*values, value]
    values = torch.stack(values, 1)
    found = {
        "latents": output.latents,
        "tokens": tokens,
        "reconstructions": full_agent.tokenizer.decode(tokens),
        "vq_loss": terms["vq"],
        "l1_loss": terms["absolute"],
        **out._asdict(),
        **{f"{name}_loss": loss for name, loss in losses.items()},
        "action_logits": torch.cat(logits),
        "values": values,
        "lambda_returns": lambda_returns(
            rewards, values, EXPECTED["lambda_ends"].view(1, 4).float(), 0.995, 0.95
        ),
    }
    assert set(found) == set(EXPECTED) - INPUTS
    for name, value in found.items():
        tolerance = 1e-3 if name == "latents" else 1e-4
        np.testing.assert_allclose(
            value.squeeze(), EXPECTED[name].squeeze(), 0, tolerance, err_msg=name
        )


def test_the_paper_profile_is_the_published_architecture(full_agent):
    assert sections("paper")["train_iris"].agent == full_agent.params
    millions = [sum(p.numel() for p in net.parameters()) / 1e6 for net in full_agent.children()]
    assert millions == pytest.approx([4.03, 8.45, 3.22], abs=0.006)


def test_our_own_file_round_trips(full_agent, tmp_path):
    save_agent(full_agent, tmp_path / "agent.pt")
    loaded = load_agent(str(tmp_path / "agent.pt"))
    assert not loaded.training
    torch.testing.assert_close(loaded.state_dict(), full_agent.state_dict(), rtol=0, atol=0)


def test_a_file_that_would_run_code_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    torch.save({"weights": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(UserError, match=r"trap\.pt.*could run code"):
        load_agent(tmp_path / "trap.pt")
    assert not (tmp_path / "sprung").exists()


def test_truncated_partial_and_foreign_files_are_refused(authors_file, tmp_path):
    (tmp_path / "cut.pt").write_bytes(authors_file.read_bytes()[:100_000])
    with pytest.raises(UserError, match=r"cut\.pt is damaged or truncated"):
        load_agent(tmp_path / "cut.pt")
    state = torch.load(authors_file)
    torch.save({k: v for k, v in state.items() if "lstm" not in k}, tmp_path / "part.pt")
    with pytest.raises(UserError, match=r"part\.pt does not hold a whole IRIS agent"):
        load_agent(tmp_path / "part.pt")
    torch.save(
        {k: v[:4] if len(v) == 17 else v for k, v in state.items()}, tmp_path / "breakout.pt"
    )
    assert load_agent(tmp_path / "breakout.pt").actions == 4
    with pytest.raises(UserError, match=r"breakout\.pt is for another game: it has 4 actions"):
        load_crafter_agent(tmp_path / "breakout.pt")


@pytest.mark.parametrize(
    "saved",
    [
        lambda state: {f"_orig_mod.{name}": tensor for name, tensor in state.items()},
        lambda state: {
            "module." + n.replace("tokenizer.", "tokenizer._orig_mod."): t for n, t in state.items()
        },
        lambda state: {"epoch": 3, "state_dict": {f"agent.{n}": t for n, t in state.items()}},
        lambda state: {"model": state, "optimizer": {"state": {0: {"step": torch.ones(())}}}},
    ],
)
def test_wrappers_prefixes_and_nesting_make_no_difference(
    saved, authors_file, full_agent, tmp_path
):
    torch.save(saved(torch.load(authors_file)), tmp_path / "wrapped.pt")
    loaded = load_agent(tmp_path / "wrapped.pt").state_dict()
    torch.testing.assert_close(loaded, full_agent.state_dict(), rtol=0, atol=0)


def test_sizes_come_from_the_weights_and_heads_are_never_guessed(authors_file, tmp_path):
    fewer = ("blocks.9.", "down.2.attn", "up.2.attn")
    state = {
        n: t.half() for n, t in torch.load(authors_file).items() if not any(p in n for p in fewer)
    }
    state["world_model.pos_emb.weight"] = state["world_model.pos_emb.weight"][:170]
    for name, tensor in state.items():
        if re.search(r"embedding\.weight|tables\.1|observations.head_module.2", name):
            state[name] = torch.cat([tensor, tensor])
    (file := tmp_path / "checkpoints/last.pt").parent.mkdir()
    torch.save(state, file)
    agent = load_agent(file)
    sizes, model = agent.params.tokenizer, agent.params.world_model
    assert (sizes.codes, sizes.attention_at, model.context, model.layers) == (1024, (8,), 10, 9)
    with pytest.raises(UserError, match="does not say how many attention heads"):
        agent.world_model(torch.zeros(1, 1, 16).long(), torch.zeros(1, 1).long())
    (tmp_path / "config").mkdir()
    (tmp_path / "config/trainer.yaml").write_text("world_model: {num_heads: 8}")
    assert [load_agent(file, heads).params.world_model.heads for heads in (None, 2)] == [8, 2]


def test_a_file_of_other_weights_gets_no_advice_to_delete_it(tmp_path):
    torch.save({"encoder.weight": torch.ones(1)}, tmp_path / "other.pt")
    with pytest.raises(UserError, match=r"no IRIS agent that we know\. Its first keys are encoder"):
        load_agent(tmp_path / "other.pt")
