"""What a CPU can check of capturing and compiling. `make bench ONLY=gpu` checks the rest."""

import sys

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from benchmarks.gpu.checks import EXACT, gradients
from benchmarks.gpu.setting import NETWORKS, lpips_for
from lightning_modules.controls import ControlTraining
from rlclaims.iris import Agent
from rlclaims.iris.frozen import Frozen
from rlclaims.iris.imagination import imagine
from rlclaims.iris.learner import Learner
from rlclaims.iris.play import Actor
from rlclaims.iris.precision import autocast, exact_kernels
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.store import Store
from tests.profiles import sections

META = torch.device("meta")


class OffTheHost(TorchDispatchMode):
    """The meta device refuses to be read. This also refuses any tensor that is not on it."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        adam = function.overloadpacket is torch.ops.aten._fused_adamw_  # it has no meta kernel
        result = None if adam else function(*args, **kwargs or {})
        tensors = [t for t in tree_leaves((args, kwargs, result)) if isinstance(t, torch.Tensor)]
        assert all(tensor.is_meta for tensor in tensors), f"{function} uses a host tensor"
        return result


@pytest.fixture(autouse=True)
def _fused_adam_on_meta(monkeypatch):
    monkeypatch.setattr(sys.modules["torch.optim.adam"], "_device_dtype_check_for_fused", id)


def iris(profile, *settings):
    small = [f"{name}.batch=4" for name in NETWORKS]
    every = (f"train_iris.{each}" for each in ("compiled=false", *small, *settings))
    return sections(profile, *every)["train_iris"]


@pytest.mark.parametrize(
    "fault",
    [
        lambda x: x.sum().item(),
        lambda x: x.nonzero(),
        lambda x: x[x > 0],
        lambda x: x[torch.arange(2)],
        lambda x: x + torch.from_numpy(np.ones(3)).to(META),
    ],
)
def test_the_guard_catches_each_use_of_the_host(fault):
    with pytest.raises((AssertionError, RuntimeError)), OffTheHost():
        fault(torch.ones(3, device=META))


@pytest.mark.parametrize("profile", ["cpu", "paper"])
def test_no_update_and_no_action_touches_the_host(profile):
    layers = "agent.world_model.layers=2", "agent.tokenizer={encoder_blocks: 1, decoder_blocks: 1}"
    params = iris(profile, "imagination={horizon: 2, burn_in: 2}", "cache_frames=9", *layers)
    lpips = lpips_for(params)
    with META:
        agent, store = Agent(params.agent), Store(2, 4 if profile == "paper" else 5)
        reviver = Reviver(params.agent.tokenizer.codes, params.tokenizer_loss.revive_after)
        seen = torch.arange(2), torch.empty(2, 64, 64, 3, dtype=torch.uint8), torch.empty(2)
    learner, actor = (
        Learner(params, agent, store, reviver, lpips and lpips.to(META)),
        Actor(agent, 3),
    )
    with OffTheHost():
        for update in learner.updates.values():
            assert update(0.5).shape == (len(update.terms),)
            assert len(update.optimizer.state) == len(list(update.network.parameters()))
        assert actor.act(*seen).shape == (2,)


@pytest.mark.parametrize(("variant", "terms"), [("local", 2), ("aligned", 3)])
def test_no_update_of_a_control_touches_the_host(variant, terms):
    training = ControlTraining(variant, sections("smoke")["train_controls"], 0).to(META)
    training.columns = np.zeros((5, 64, 64, 3), np.uint8), np.zeros((5, 7, 9), np.uint8)
    training.configure_optimizers()
    with OffTheHost():
        assert training.update(0.5).shape == (terms,)


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)])
def test_compiled_gradients_equal_eager_ones(backend):
    """`fused` allows no graph break. `aot_eager` traces as the compiler does, and builds no C++."""
    expected = gradients(iris("smoke", *EXACT), "cpu")
    torch.compiler.reset()
    with torch.compiler.set_stance(force_backend=backend):
        found = gradients(iris("smoke", *EXACT, "compiled=true"), "cpu")
    for name in NETWORKS:
        assert (found[name] - expected[name]).norm() < 1e-4 * expected[name].norm(), name


def test_weights_cast_once_give_the_rollout_of_autocast():
    params = iris("smoke", "agent.tokenizer={stem: 4, channels: [16, 16, 16]}")
    agent, rollouts = Agent(params.agent).eval(), []
    frozen = Frozen(agent, "bf16")
    with torch.no_grad():
        for weight in agent.parameters():
            weight += 0.05 * torch.randn_like(weight)
    tokens = torch.randint(64, (4, 16))
    for actor in agent, frozen.refresh():
        torch.manual_seed(0)
        with autocast("bf16", tokens.device):
            start = actor.tokenizer.view(tokens), actor.actor_critic.blank(4)
            rollouts.append(imagine(actor, tokens, *start, params.imagination, False))
    torch.testing.assert_close(*rollouts, rtol=0, atol=0)
    assert frozen.agent.world_model.token_head[0].weight.dtype == torch.bfloat16


def test_fp32_is_not_tf32_and_the_callers_settings_come_back():
    cudnn = torch.backends.cudnn
    with exact_kernels():
        assert (cudnn.enabled, cudnn.allow_tf32, cudnn.deterministic) == (True, False, True)
    assert (cudnn.allow_tf32, cudnn.deterministic) == (True, False)
