"""How Grad-CAM is taken."""

from typing import Final, Literal

from pydantic import Field

from rlclaims.schema import Params, Size

Target = Literal["dot", "sum", "distance", "log_probability", "decoder"]
InputTarget = Literal["decoder", "absolute_error", "squared_error", "sum", "dot"]
INPUT: Final = "input"  # as a layer: the decoder's


class GradCam(Params):
    target: Target = Field(description="What is differentiated.")
    layer: Size | None = Field(description="Its resolution; null takes the one nearest to 8.")
