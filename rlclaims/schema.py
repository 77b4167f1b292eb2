"""The base of every parameter model, and the number types they share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, Strict

Count = Annotated[int, Strict(), Field(ge=1, le=100_000_000)]
Index = Annotated[int, Strict(), Field(ge=0, le=100_000_000)]
Size = Annotated[int, Strict(), Field(ge=1, le=65_536)]
Seed = Annotated[int, Strict(), Field(ge=0, lt=2**31)]
Real = Annotated[float, Strict()]
Positive = Annotated[float, Strict(), Field(gt=0)]
Weight = Annotated[float, Strict(), Field(ge=0)]
Share = Annotated[float, Strict(), Field(ge=0, le=1)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]


class Params(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
