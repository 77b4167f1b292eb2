"""Which tokenizers the codebook study looks at."""

from typing import Final, Literal, Self

from pydantic import Field, model_validator

from rlclaims.schema import Index, Name, Params

Reading = Literal["decoder_input", "encoder"]
DECODER_INPUT: Final = "decoder_input"
ENCODER: Final = "encoder"
POSITIVE, NEGATIVE = CONTROLS = "patches", "scrambled"
USERS = "checkpoint", "factory"


class Model(Params):
    source: Literal["published", "agent", "patches", "scrambled", "checkpoint", "factory"] = Field(
        description="The shipped tokenizer, that of the agent which plays, a control, or yours."
    )
    path: str | None = Field(
        None, description="For `checkpoint`, a file in `inputs/`; for `factory`, MODULE:FACTORY."
    )
    codebook: Index = Field(0, description="Of a tokenizer with several, the one to study, from 0.")
    readings: tuple[Reading, ...] = Field(
        (DECODER_INPUT,),
        min_length=1,
        description="Where Grad-CAM is taken. Figures show the first.",
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (self.source in USERS) != bool(self.path):
            raise ValueError(
                f"the sources {' and '.join(USERS)} need a path, and no other takes one"
            )
        if len(set(self.readings)) < len(self.readings):
            raise ValueError("readings names one twice")
        if self.is_control and ENCODER in self.readings:
            raise ValueError(f"{self.source} has no deep encoder, so it has no such reading")
        return self

    @property
    def is_control(self) -> bool:
        return self.source in CONTROLS


class Models(Params):
    judged: Name = Field(description="The model that the verdicts and the figures are about.")
    studied: dict[Name, Model] = Field(description="The models, by name.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.judged not in self.studied:
            raise ValueError(f"judged must be one of {list(self.studied)}, not {self.judged!r}")
        if len(self.studied[self.judged].readings) < 2:
            raise ValueError(
                f"a verdict needs both readings, so set studied.{self.judged}.readings to "
                f"[{DECODER_INPUT}, {ENCODER}]"
            )
        return self
