import copy

import pytest
import torch
from torch import nn

from rlclaims.iris import optim
from rlclaims.iris.params import Optimization


def plan(optimizer):
    return Optimization(batch=1, optimizer=optimizer, learning_rate=0.01, final_rate=1.0)


def network():
    torch.manual_seed(0)
    layers = nn.Linear(12, 40), nn.Tanh(), nn.Linear(40, 40), nn.Linear(40, 40), nn.Linear(40, 9)
    return nn.Sequential(nn.Embedding(30, 12), *layers)


def travel(model, optimizers):
    """How far each weight moves in five steps."""
    start = copy.deepcopy(model.state_dict())
    for _ in range(5):
        nn.functional.cross_entropy(model(torch.arange(30)), torch.arange(30) % 9).backward()
        for optimizer in optimizers:
            optimizer.step()
        model.zero_grad()
    return {name: weight - start[name] for name, weight in model.state_dict().items()}


@pytest.mark.parametrize(("name", "tolerance"), [("adam", 1e-4), ("muon", 0.08)])
def test_the_steps_are_pytorchs(name, tolerance):
    """PyTorch's Muon works in bf16, hence its wider tolerance."""
    ours, theirs = network(), network()
    matrices = [m.weight for m in theirs if isinstance(m, nn.Linear)]
    rest = [p for p in theirs.parameters() if all(p is not m for m in matrices)]
    if name == "muon":
        options = {"momentum": 0.9, "ns_steps": 4, "adjust_lr_fn": "match_rms_adamw"}
        first = torch.optim.Muon(matrices, 0.01, weight_decay=3.0, **options)
    else:
        first = torch.optim.AdamW(matrices, 0.01, weight_decay=3.0)
    expected = travel(theirs, [first, torch.optim.Adam(rest, 0.01)])
    optimizer = optim.make(ours, plan(name), "fp32", weight_decay=3.0)
    for key, moved in travel(ours, [optimizer]).items():
        assert (moved - expected[key]).norm() < tolerance * expected[key].norm(), key


def test_the_rate_follows_its_cosine_also_after_loading_a_saved_state():
    layer, decaying = (
        nn.Linear(1, 1, bias=False),
        plan("adam").model_copy(update={"final_rate": 0.2}),
    )
    saved = optim.make(layer, decaying, "fp32").state_dict()
    optimizer = optim.make(layer, decaying, "fp32")
    optimizer.load_state_dict(saved)
    for done, rate in (0, 0.01), (0.5, 0.006), (1, 0.002):
        before = layer.weight.item()
        layer.weight.sum().backward()  # under a constant gradient, Adam moves by its rate
        optimizer.schedule(done)
        optimizer.descend()
        assert before - layer.weight.item() == pytest.approx(rate, rel=1e-4)


def test_a_convolution_steps_like_the_linear_layer_that_it_equals():
    torch.manual_seed(0)
    conv, linear = nn.Conv2d(3, 5, 2).to(memory_format=torch.channels_last), nn.Linear(12, 5)
    linear.load_state_dict({"weight": conv.weight.flatten(1), "bias": conv.bias})
    images = torch.randn(20, 3, 2, 2)
    for layer, inputs in (conv, images), (linear, images.flatten(1)):
        layer(inputs).square().mean().backward()
        optim.make(layer, plan("muon"), "fp32").descend()
    torch.testing.assert_close(conv.weight.flatten(1), linear.weight)
