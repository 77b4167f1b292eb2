"""How the published tokenizer is trained, and those that test K8 and K9."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rlclaims.envs.screen import TILES, UNIT
from rlclaims.iris.params import Execution, Optimization, TokenizerLoss, TokenizerParams
from rlclaims.schema import Count, Positive, Seed, Size

VARIANTS = ("plain", "local", "aligned")


class Recipe(Execution):
    """How a tokenizer is trained by itself, on a fixed set of frames."""

    updates: Count = Field(description="Updates for each tokenizer.")
    tokenizer: TokenizerParams
    optimization: Optimization
    loss: TokenizerLoss


class TrainTokenizer(Recipe):
    retrain: bool = Field(description="Train `published` anew by this recipe. That needs a GPU.")
    seed: Seed = Field(description="Seeds the weights, the batches and the worlds.")
    episodes: Size = Field(description="Episodes of the shipped agent to train on.")
    unseen_episodes: Size = Field(description="Other episodes, on which its curve is measured.")
    measure_every: Count = Field(description="Updates between the curve's points.")


class TrainControls(Recipe):
    seeds: Annotated[Size, Field(le=100, description="Training seeds for each variant.")]
    frames: Count = Field(description="Training frames at most, from half the episodes.")
    alignment: Positive = Field(description="Weight of K9's loss on the true tiles.")
    unseen: tuple[str, ...] = Field(description="Tile classes that this loss never sees.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.loss.perceptual:
            raise ValueError("loss.perceptual must be 0: the controls train without LPIPS")
        if self.tokenizer.stem == UNIT:
            raise ValueError("tokenizer.stem must be 1, 2 or 4: K8's patches cut across the tiles")
        if unknown := sorted(set(self.unseen) - set(TILES)):
            raise ValueError(f"unseen has {unknown}; the tile classes are {', '.join(TILES)}")
        return self
