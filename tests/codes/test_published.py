import numpy as np
import pytest
import torch

from rlclaims.codes.protocol import check_tokenizer, encode, squared_errors
from rlclaims.errors import UserError
from rlclaims.iris import published, published_tokenizer
from tests.docs import blocks
from tests.samples import random_play


def test_it_has_the_published_sizes_and_draws_frames_that_it_never_saw():
    state = torch.get_rng_state()
    tokenizer, frames = published_tokenizer(), random_play()[0][::100].copy()
    assert torch.equal(torch.get_rng_state(), state)
    assert not tokenizer.training
    assert (tokenizer.codebook.dtype, tokenizer.codebook.shape) == (torch.float32, (512, 512))
    errors = squared_errors(
        tokenizer, frames, encode(tokenizer, frames), check_tokenizer(tokenizer)
    )
    assert -10 * np.log10(errors.mean()) > 23


def test_other_weights_are_refused(tmp_path, monkeypatch):
    (tmp_path / "cut").write_bytes(published.WEIGHTS.read_bytes()[:-1])
    monkeypatch.setattr(published, "WEIGHTS", tmp_path / "cut")
    with pytest.raises(UserError, match=r"cut has SHA-256 .* Reinstall"):
        published_tokenizer()


def test_the_manuals_example_gives_the_shapes_that_it_says():
    names = {}
    exec(blocks("docs/published-tokenizer.md", "python")[0], names)
    assert (names["tokens"].shape, names["maps"].shape) == ((1, 16), (1, 16, 4, 4))
