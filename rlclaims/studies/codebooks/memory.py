"""What fills the memory in the codebook study, roughly."""

from rlclaims.envs.screen import FRAME
from rlclaims.iris.params import TokenizerParams, TrainIris
from rlclaims.studies.record import Sections

FRAME_BYTES, VIEW_BYTES = FRAME**2 * 3, FRAME**2 * 3 * 2  # uint8, and its reconstruction in fp16
WEIGHT_BYTES = 16  # in training: itself, its gradient and the optimizer's two moments
LAYER_WEIGHTS, BLOCK_WEIGHTS, LSTM_WEIGHTS = 12, 18, 4  # ÷ width²
LAYER_BYTES, BLOCK_BYTES = 64, 16  # kept for the backward pass, for each channel at each place
NULL_CROP_BYTES = 2 * 2048 * 4  # its embedding in fp32, and a working copy


def _tokenizer(params: TokenizerParams, batch: int) -> float:
    blocks, levels = params.encoder_blocks + params.decoder_blocks, params.channels
    weights = blocks * BLOCK_WEIGHTS * sum(n**2 for n in levels) + params.codes * params.code_dim
    places = sum(side**2 * width for side, width in zip(params.resolutions, levels, strict=True))
    return WEIGHT_BYTES * weights + BLOCK_BYTES * batch * blocks * places


def _iris(plan: TrainIris) -> dict[str, float]:
    agent, steps, model = plan.agent, plan.real_steps * plan.devices, plan.agent.world_model
    tokens = plan.world_model.batch * model.context * (agent.tokenizer.side**2 + 1)
    layer = model.width * (WEIGHT_BYTES * LAYER_WEIGHTS * model.width + LAYER_BYTES * tokens)
    return {
        "collection.steps": steps * (FRAME_BYTES + VIEW_BYTES * (steps <= plan.cache_frames)),
        "agent.tokenizer, or tokenizer.batch": _tokenizer(agent.tokenizer, plan.tokenizer.batch),
        "agent.world_model, or world_model.batch": model.layers * layer,
        "agent.actor_critic": WEIGHT_BYTES * LSTM_WEIGHTS * agent.actor_critic.memory**2,
    }


def needs(sections: Sections, crops: int) -> tuple[float, str]:
    """The bytes that the largest stage needs, and the keys that matter most to them."""
    iris, controls = sections["train_iris"], sections["train_controls"]
    tokenizer = _tokenizer(controls.tokenizer, controls.optimization.batch)
    stages = [
        {"analyze.null_crops": NULL_CROP_BYTES * min(crops, sections["analyze"].null_crops)},
        {"train_controls.tokenizer, or optimization.batch": tokenizer},
    ]
    if not iris.checkpoint:
        stages.append({f"train_iris.{keys}": size for keys, size in _iris(iris).items()})
    largest = max(stages, key=lambda sizes: sum(sizes.values()))
    return sum(largest.values()), max(largest, key=largest.__getitem__)
