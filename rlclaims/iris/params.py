"""IRIS's parameters. The architecture's defaults are the published sizes."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from rlclaims.envs.screen import UNIT
from rlclaims.schema import Count, Index, Params, Positive, Seed, Share, Size, Weight

Precision = Annotated[
    Literal["auto", "fp32", "bf16"],
    Field(description="`auto` is bf16 on a CPU with bf16 instructions, and fp32 elsewhere."),
]

Stem = Annotated[
    Literal[1, 2, 4, 7],
    Field(description="Stride of the first convolution. At 7 it reads one Crafter tile a step."),
]


class TokenizerParams(Params):
    stem: Stem = 1
    channels: tuple[Size, ...] = Field(
        (64,) * 5, min_length=1, description="Width of each level; each halves the resolution."
    )
    encoder_blocks: Size = Field(2, description="Residual blocks a level.")
    decoder_blocks: Size = Field(3, description="Residual blocks a level.")
    attention_at: tuple[Size, ...] = Field((8, 16), description="Resolutions with attention.")
    groups: Size = Field(32, description="Groups of each GroupNorm.")
    codes: Annotated[Size, Field(ge=2, le=16_384)] = Field(512, description="Codebook size.")
    code_dim: Size = Field(512, description="Length of a code.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if any(width % self.groups for width in self.channels):
            raise ValueError(f"every width in channels must be a multiple of groups={self.groups}")
        if not 2 <= self.side <= 16:
            raise ValueError(
                f"stem={self.stem} and {len(self.channels)} levels of channels leave a grid of "
                f"{self.side} tokens a side; it must be 2 to 16"
            )
        return self

    @property
    def resolutions(self) -> list[int]:
        first = 8 if self.stem == UNIT else 64 // self.stem
        return [first >> level for level in range(len(self.channels))]

    @property
    def side(self) -> int:
        return self.resolutions[-1]


class WorldModelParams(Params):
    context: Annotated[Size, Field(ge=2)] = Field(20, description="Steps that it sees.")
    layers: Size = Field(10, description="Transformer layers.")
    width: Size = Field(256, description="Embedding width.")
    heads: Size | None = Field(
        4, description="Attention heads; null only in a checkpoint that doesn't say."
    )
    dropout: Annotated[Share, Field(lt=1)] = Field(0.1, description="Dropout rate.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.heads and self.width % self.heads:
            raise ValueError(f"width={self.width} must be a multiple of heads={self.heads}")
        return self


class ActorCriticParams(Params):
    stem: Stem = 1
    channels: tuple[Size, ...] = Field(
        (32, 32, 64, 64), min_length=1, max_length=4, description="Width of each convolution."
    )
    memory: Size = Field(512, description="Width of the LSTM.")
    recurrent: bool = Field(True, description="If false, a plain layer takes the LSTM's place.")


class AgentParams(Params):
    tokenizer: TokenizerParams = TokenizerParams()
    world_model: WorldModelParams = WorldModelParams()
    actor_critic: ActorCriticParams = ActorCriticParams()


class Optimization(Params):
    batch: Size = Field(description="Frames, segments or rollouts an update.")
    optimizer: Literal["adam", "muon"] = Field(
        "adam", description="`muon` takes the weight matrices, and leaves the rest to Adam."
    )
    learning_rate: Positive = Field(description="The step size at the start.")
    final_rate: Share = Field(description="Share of it left at the end of a cosine decay.")


class Phase(Optimization):
    start: Index = Field(description="Epochs that pass before this network trains.")
    stop: Count = Field(description="The last epoch in which it trains.")
    updates: Count = Field(description="Updates an epoch.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.stop <= self.start:
            raise ValueError(f"stop={self.stop} must be above start={self.start}")
        return self


class TokenizerLoss(Params):
    commitment: Weight = Field(description="Weight of the error that pulls latents to codes.")
    absolute: Weight = Field(description="Weight of the absolute reconstruction error.")
    squared: Weight = Field(description="Weight of the squared reconstruction error.")
    focus: Weight = Field(
        0.0, description="Extra weight of that error on the 3×3 tiles around the player."
    )
    perceptual: Weight = Field(description="Weight of LPIPS.")
    revive_after: Index = Field(description="Idle updates before a code is revived; 0 for never.")


class WorldModelLoss(Params):
    reward_threshold: Weight = Field(
        description="Rewards no larger than this count as zero; 0 takes their sign."
    )
    reward_weight: Weight = Field(description="Weight of the reward's cross-entropy.")
    rewarded_share: Share = Field(description="Share of segments drawn around a reward.")
    first_frame: bool = Field(
        True, description="Also predict the tokens of a segment's first frame."
    )
    weight_decay: Weight = Field(description="AdamW's decay of linear weights.")


class Imagination(Params):
    burn_in: Index = Field(description="Real frames that warm up the LSTM.")
    rewarded_share: Share = Field(
        0.0, description="Share of rollouts started just before a reward."
    )
    horizon: Annotated[Size, Field(ge=2, description="Imagined steps.")]
    gamma: Share = Field(description="Discount.")
    lambda_: Share = Field(description="The λ of the λ-returns.")
    entropy: Weight = Field(description="Weight of the entropy bonus.")
    sample_rewards: bool = Field(description="Sample rewards and ends, or take their means.")


class Collection(Params):
    epochs: Count = Field(description="Epochs that begin with real steps.")
    envs: Size = Field(description="Environments stepped together.")
    steps: Count = Field(description="Steps an epoch in each environment.")
    epsilon: Share = Field(description="Chance of a random action.")


class Evaluation(Params):
    every: Count = Field(description="Epochs between evaluations.")
    episodes: Size = Field(description="Episodes in one.")
    temperature: Positive = Field(description="The policy's temperature.")


class Execution(Params):
    precision: Precision
    captured: bool = Field(False, description="On a GPU, replay each update as one CUDA graph.")
    deterministic: bool = Field(
        False, description="On a GPU, use only kernels that give the same bits every time."
    )
    compiled: bool = Field(
        False, description="Fuse operations with `torch.compile`, which first takes minutes."
    )


class Training(Execution):
    seed: Seed = Field(description="Seeds the weights, the batches and the worlds.")
    threads: Index = Field(
        0,
        le=1024,
        description="PyTorch's CPU threads; 0 is one a core. Their number changes rounding.",
    )
    epochs: Count = Field(description="Rounds of collecting and training.")
    cache_frames: Index = Field(
        description="Reconstructions are kept if the real steps are at most this many."
    )
    embed_codes: bool = Field(
        False, description="Start the world model's embeddings from the codebook and the grid."
    )
    agent: AgentParams
    collection: Collection
    evaluation: Evaluation
    tokenizer: Phase
    tokenizer_loss: TokenizerLoss
    world_model: Phase
    world_model_loss: WorldModelLoss
    actor_critic: Phase
    imagination: Imagination

    @model_validator(mode="before")
    @classmethod
    def _earlier_name(cls, given: Any) -> Any:
        """Release 0.4.0 had `compiled` under `imagination`."""
        imagination = given.get("imagination") if isinstance(given, dict) else None
        if not isinstance(imagination, dict) or "compiled" not in imagination:
            return given
        imagination = dict(imagination)
        compiled = imagination.pop("compiled") or given.get("compiled", False)
        return {**given, "imagination": imagination, "compiled": compiled}

    @model_validator(mode="after")
    def _fits(self) -> Self:
        for name, phase in self.phases.items():
            if phase.start >= self.epochs:
                raise ValueError(f"{name}.start={phase.start} must be below epochs={self.epochs}")
        if not self.agent.world_model.heads:
            raise ValueError("agent.world_model.heads must be a number")
        if self.real_steps > 10_000_000:
            raise ValueError(f"collection makes {self.real_steps:,} steps; the limit is 10,000,000")
        return self

    @property
    def phases(self) -> dict[str, Phase]:
        return {name: getattr(self, name) for name in ("tokenizer", "world_model", "actor_critic")}

    @property
    def real_steps(self) -> int:
        plan = self.collection
        return min(plan.epochs, self.epochs) * plan.envs * plan.steps


class TrainIris(Training):
    devices: Annotated[Size, Field(le=64, description="DDP ranks; each collects for itself.")]
    checkpoint: str | None = Field(description="Set by `init --checkpoint`: a file in `inputs/`.")
    heads: Size | None = Field(
        None, description="The world model's heads in that file, if it doesn't say."
    )
