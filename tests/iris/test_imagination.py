import pytest
import torch

from rlclaims.iris.actor_critic import actor_critic_losses, lambda_returns
from rlclaims.iris.imagination import Dream, sample
from rlclaims.iris.params import WorldModelParams
from rlclaims.iris.world_model import WorldModel
from tests.plain.imagination import UncachedDream
from tests.profiles import sections


@pytest.mark.parametrize(("context", "compiled"), [(2, False), (3, False), (20, False), (3, True)])
def test_cached_imagination_equals_the_full_forward_pass(context, compiled):
    torch.manual_seed(context)
    model = WorldModel(WorldModelParams(context=context, layers=2, width=32), 20, 4, 5).eval()
    for weight in model.parameters():
        weight.data += 0.3 * torch.randn_like(weight)
    start, actions, rollouts = torch.randint(20, (3, 4)), torch.randint(5, (7, 3)), []
    for kind in Dream, UncachedDream:
        torch.manual_seed(0)
        dream = kind(model, start, len(actions), compiled)
        with torch.compiler.set_stance(force_backend="aot_eager"):
            rollouts.append([(*dream.step(action), dream.tokens) for action in actions])
    torch.testing.assert_close(*rollouts, atol=1e-4, rtol=1e-4)


def test_sampling_follows_the_softmax():
    torch.manual_seed(0)
    chances = torch.tensor([0.1, 0.0, 0.6, 0.3])
    counts = sample(chances.log().expand(20_000, 4)).bincount() / 20_000
    assert counts[1] == 0
    torch.testing.assert_close(counts, chances, atol=0.015, rtol=0)


def test_the_actor_critics_loss_by_hand():
    values = torch.tensor([[1.0, 2.0, 4.0]], requires_grad=True)
    returns = lambda_returns(
        torch.tensor([[1.0, -1.0]]), values, torch.tensor([[0.0, 1.0]]), 0.5, 0.5
    )
    assert returns.tolist() == [[1.25, -1, 4]]
    plan = sections("paper")["train_iris"].imagination
    losses = actor_critic_losses(
        torch.zeros(1, 3, 2), values, torch.tensor([[0, 1]]), returns, plan
    )
    expected = {
        "actor": 0.693147 * (0.25 - 3) / 2,
        "critic": (0.0625 + 9) / 2,
        "entropy": -0.000693147,
    }
    assert {name: loss.item() for name, loss in losses.items()} == pytest.approx(expected, rel=1e-5)
    assert not losses["actor"].requires_grad  # the values get no gradient from the policy's term
