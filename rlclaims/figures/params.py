from typing import Annotated

from pydantic import Field

from rlclaims.schema import Params, Size


class Plot(Params):
    dpi: Annotated[Size, Field(ge=30, le=600, description="Resolution of the PNG figures.")]
