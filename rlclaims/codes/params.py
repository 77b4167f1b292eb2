"""How Grad-CAM is taken."""

from typing import Final, Literal, NamedTuple

from pydantic import Field

from rlclaims.schema import Params, Size

Target = Literal["dot", "sum", "distance", "log_probability", "decoder"]
InputTarget = Literal["decoder", "absolute_error", "squared_error", "sum", "dot"]
INPUT: Final = "input"  # as a layer: the decoder's


class GradCam(Params):
    """Grad-CAM in the encoder."""

    target: Target = Field(description="What is differentiated.")
    layer: Size | None = Field(description="Its resolution; null takes the one nearest to 8.")


class InputCam(NamedTuple):
    """Grad-CAM at the decoder's input."""

    target: InputTarget
    layer: Literal["input"] = INPUT


AT_DECODER_INPUT = InputCam("decoder")  # the sum of the decoded pixels
