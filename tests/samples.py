"""Real inputs that tests and benchmarks share."""

from functools import cache

import numpy as np
import torch

from rlclaims.artifacts.pretrained import find_weights
from rlclaims.codes import episodes, sanity
from rlclaims.codes.grounding import Truth
from rlclaims.iris.params import TokenizerParams
from rlclaims.iris.play import Blind
from rlclaims.iris.tokenizer import Tokenizer
from tests.profiles import sections


@cache
def random_play(count=8, steps=150):
    """Frames of an agent that mostly walks, and what is truly in them."""
    params = sections("cpu", f"collect.max_steps={steps}", "collect.seed=77")["collect"]
    played = episodes.play_held_out(
        Blind(np.array([0, 4, 4, 4, 4, 2, *[0] * 11])), range(count), params
    )
    frames, tiles, inventory = (
        np.concatenate([e[k] for e in played]) for k in ("frames", "tiles", "inventory")
    )
    return frames, Truth(
        tiles, inventory, np.repeat(range(count), [len(e["frames"]) for e in played])
    )


def untrained_tokenizer(**sizes):
    """At the default profile's sizes unless told otherwise, with a codebook that is in use."""
    params = sections("cpu")["train_iris"].agent.tokenizer.model_dump() | sizes
    torch.manual_seed(0)
    return sanity.untrained(Tokenizer(TokenizerParams(**params)), random_play()[0][::20], 0).eval()


def resnet_weights():
    weights = sections("cpu")["embed"].weights
    return find_weights(weights.name, weights.sha256)
