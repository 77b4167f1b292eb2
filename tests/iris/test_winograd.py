import pytest
import torch
from torch import nn

from rlclaims.iris import published_tokenizer, winograd
from tests.samples import random_play


@pytest.fixture
def conv():
    torch.manual_seed(0)
    return nn.Conv2d(64, 64, 3, padding=1)


@pytest.mark.parametrize("shape", [(2, 64, 64, 64), (1, 64, 32, 96)])
@torch.no_grad()
def test_it_equals_the_direct_convolution(conv, shape):
    images = torch.randn(shape)
    expected = conv(images)
    conv.forward = None  # so it cannot fall back on that
    torch.testing.assert_close(winograd.convolve(conv, images), expected, atol=1e-4, rtol=0)


def test_derivatives_pass_through_in_both_modes(conv):
    images, direction = torch.randn(2, 1, 64, 32, 32)
    assert winograd.convolve(conv, images).requires_grad
    with torch.no_grad():
        _, change = torch.func.jvp(lambda x: winograd.convolve(conv, x), (images,), (direction,))
        torch.testing.assert_close(change, conv(direction) - conv.bias[:, None, None])


def test_the_published_tokenizer_gives_the_same_tokens_and_pictures():
    tokenizer, frames = published_tokenizer(), torch.from_numpy(random_play()[0][::15][:4].copy())
    direct = tokenizer(frames)  # with gradients, which only the direct convolution has
    assert torch.equal(tokenizer.encode(frames), direct.tokens)
    pictures = tokenizer.decode(direct.tokens)
    torch.testing.assert_close(pictures, direct.reconstructions, atol=1e-3, rtol=0)
