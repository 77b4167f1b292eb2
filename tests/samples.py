"""Real inputs that tests and benchmarks share."""

from functools import cache

import numpy as np
import torch

from lightning_modules.predict import Embeddings, Heatmaps
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import encode
from rlclaims.iris.params import TokenizerParams
from rlclaims.iris.play import Blind
from rlclaims.iris.tokenizer import Tokenizer
from rlclaims.studies.codebooks import episodes
from rlclaims.studies.codebooks.grounding import sanity
from rlclaims.studies.codebooks.grounding.truth import Truth
from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.consistency import consistency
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


def consistency_by_code(tokenizer, frames, size, precision):
    """Frames to scores, by the product's own steps."""
    tokens = encode(tokenizer, frames)
    maps = Heatmaps(tokenizer, GradCam(target="dot", layer=None)).of(frames, tokens)["maps"]
    boxes = crops.find_boxes(maps, tokens, 0.5, 49)
    todo, which = crops.distinct(boxes)
    vectors = Embeddings(resnet_weights(), precision).of(frames, todo, size).astype(np.float32)
    scores = consistency(
        vectors.__getitem__, which, boxes["code"].to_numpy(), len(tokenizer.codebook)
    )
    return {code: scores[code] for code in boxes["code"]}
