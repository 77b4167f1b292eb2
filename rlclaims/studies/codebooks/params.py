"""The codebook study's parameters."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rlclaims.codes.params import AT_DECODER_INPUT, GradCam, InputCam, InputTarget, Target
from rlclaims.iris.params import Precision
from rlclaims.schema import Count, Params, Positive, Seed, Share, Size
from rlclaims.studies.codebooks.shipped import EPISODES

Threshold = Annotated[Share, Field(gt=0, description="Share of a map's maximum that counts.")]
Area = Annotated[Size, Field(le=4096, description="Pixels in the smallest region kept.")]
CropSize = Annotated[Size, Field(ge=32, le=512, description="Pixels a side that ResNet-50 sees.")]
Resamples = Annotated[Size, Field(ge=20, le=5000, description="Resamples of the episodes.")]


class Collect(Params):
    seed: Seed = Field(description="Seeds the held-out worlds and the actions.")
    episodes: Annotated[Count, Field(ge=4, le=100_000, description="Held-out episodes.")]
    episodes_per_shard: Size = Field(description="Episodes played together and stored together.")
    max_steps: Annotated[Count, Field(ge=8, le=10_000, description="An episode's time limit.")]
    temperature: Positive = Field(description="The policy's temperature.")
    published: bool = Field(False, description="Replay the published episodes, and play none.")
    recordings: str | None = Field(
        None, description="Set by `init --episodes`: a folder in `inputs/`."
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.published and self.recordings:
            raise ValueError("take the published episodes or recordings, not both")
        if self.published and (self.seed, self.temperature) != (0, 1):
            raise ValueError("the published episodes have seed 0 and temperature 1")
        if self.published and self.episodes > EPISODES:
            raise ValueError(f"there are {EPISODES} published episodes, not {self.episodes}")
        return self


class Pretrained(Params):
    name: str = Field(description="A Hugging Face repository, or a file in `compute.weights`.")
    sha256: str = Field(pattern="^[0-9a-f]{64}$", description="Of its safetensors file.")


class Embed(Params):
    seed: Seed = Field(description="Seeds the sample of crops.")
    threshold: Threshold
    min_area: Area
    crop_size: CropSize
    precision: Precision
    crops: Count | None = Field(description="Crops drawn uniformly to embed; null for all.")
    counted: Literal["nonzero", "all"] = Field(
        description="Which tokens frequency and co-occurrence count: those with a map, or all."
    )
    weights: Pretrained


class Analyze(Params):
    seed: Seed = Field(description="Seeds the nulls, the t-SNE and the examples.")
    baseline: Literal["crops", "boxes"] = Field(description="What Figure 2a's red line draws from.")
    resamples: Resamples
    null_draws: Annotated[Size, Field(ge=10, le=1000, description="Random sets for each code.")]
    null_crops: Annotated[Count, Field(le=200_000, description="Crops that the nulls use at most.")]
    maps_per_code: Annotated[Size, Field(ge=2, le=1000, description="Sample size for K2.")]


class Ground(Params):
    seed: Seed = Field(description="Seeds the untrained tokenizer and the interventions.")
    min_support: Count = Field(description="Occurrences a code needs to stand for a concept.")
    frames: Count = Field(description="Frames for the sanity checks and for tile edits.")
    decoded_frames: Count = Field(10_000, description="Frames for the own-code share and PSNR.")
    baseline_frames: Count = Field(3000, description="Frames for the baselines of grounding.")
    tile_codes: Annotated[Size, Field(ge=2)] = Field(512, description="Codes of k-means on tiles.")
    swaps_per_code: Size = Field(description="Occurrences of each code that are swapped.")


class Controls(Params):
    frames: Count = Field(description="Frames at most on which K8 and K9 are scored.")


class Sweep(Params):
    seed: Seed = Field(description="Seeds the sample of frames.")
    frames: Count = Field(description="Frames in the sample.")
    crops: Count = Field(description="Crops embedded for each reading.")
    crop_size: CropSize
    targets: tuple[Target, ...] = Field(description="Other targets to try in the encoder.")
    thresholds: tuple[Threshold, ...] = Field(description="Other thresholds to try.")
    min_areas: tuple[Area, ...] = Field(description="Other smallest areas to try.")
    input_targets: tuple[InputTarget, ...] = Field(
        ("absolute_error", "squared_error", "sum"),
        description="Other targets to try at the decoder's input.",
    )
    layers: tuple[Size, ...] | None = Field(
        None, description="The encoder's resolutions to try, if it has them; null for all."
    )

    @property
    def count(self) -> int:
        """Of readings, but for those of other layers."""
        choices = self.input_targets, self.targets, self.thresholds, self.min_areas
        return 2 + sum(map(len, choices))

    def readings(
        self, cam: GradCam, embed: Embed, layers: list[int]
    ) -> dict[str, tuple[GradCam | InputCam, Embed]]:
        """Each of the two full readings, and then those that differ from it in one choice."""
        embed = embed.model_copy(update={"crops": self.crops, "crop_size": self.crop_size})
        found: dict[str, tuple[GradCam | InputCam, Embed]] = {
            "decoder's input": (AT_DECODER_INPUT, embed)
        }
        for target in self.input_targets:
            if target != AT_DECODER_INPUT.target:
                found[f"decoder's input, target {target}"] = InputCam(target), embed
        found["encoder"] = cam, embed
        others: dict[str, Sequence[object]] = {
            "target": self.targets,
            "layer": [size for size in layers if self.layers is None or size in self.layers],
            "threshold": self.thresholds,
            "min_area": self.min_areas,
        }
        for key, values in others.items():
            for value in values:
                if key in GradCam.model_fields:
                    reading = cam.model_copy(update={key: value}), embed
                else:
                    reading = cam, embed.model_copy(update={key: value})
                if reading != found["encoder"]:
                    found[f"encoder, {key} {value}"] = reading
        return found
