"""How the tokenizers that test K8 and K9 are trained."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rlclaims.envs.screen import TILES, UNIT
from rlclaims.iris.params import Execution, Optimization, TokenizerLoss, TokenizerParams
from rlclaims.schema import Count, Positive, Size

VARIANTS = ("plain", "local", "aligned")


class TrainControls(Execution):
    seeds: Annotated[Size, Field(le=100, description="Training seeds for each variant.")]
    frames: Count = Field(description="Training frames at most, from half the episodes.")
    updates: Count = Field(description="Updates for each tokenizer.")
    tokenizer: TokenizerParams
    optimization: Optimization
    loss: TokenizerLoss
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
