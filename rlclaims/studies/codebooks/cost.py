"""What the codebook study costs on a CPU: counts of operations and bytes, at measured rates."""

from rlclaims.envs.screen import UNIT
from rlclaims.iris.params import TokenizerParams, TrainIris
from rlclaims.studies.codebooks.controls.params import VARIANTS, Recipe
from rlclaims.studies.codebooks.memory import needs
from rlclaims.studies.codebooks.model_params import ENCODER, Model
from rlclaims.studies.record import Cost, Sections

FLOPS_A_CORE = 5e10  # what these networks reach on the benchmarks' machine
STEPS_AN_EPISODE = 180
TRAINING_PASSES = 3  # a backward pass costs two forward ones
POINTWISE_BLOCK, CONVOLUTION_BLOCK = 4, 36  # operations a place ÷ width²: two 1×1 or 3×3 layers
POINTWISE_EXTRA, CONVOLUTION_EXTRA = 5, 1  # the rest of a level, in blocks
TRANSFORMER_LAYER = 24  # operations a token ÷ width²
LPIPS_FLOPS = 7.5e9  # a frame, in training
RESNET_FLOPS_A_PIXEL = 8.2e9 / 224**2
CROPS_A_FRAME = 19
ENCODINGS_A_PROBE = 30  # of a frame on which `ground` checks the maps and intervenes
DECODED = "decoder", "absolute_error", "squared_error"  # targets that decode once for each token
SECONDS_A_FRAME = 4e-3  # playing it, for the agent and for its blind twin
ANALYSIS_SECONDS_A_CROP = 3e-3
COMPRESSED_FRAME_BYTES = 5e3
HEATMAPS_BYTES, EMBEDDING_BYTES = 3e3, 4096  # a frame, and a crop
COPIES = 3  # of an output: itself, DVC's cache, and the parts that it is made from


def _pass_flops(params: TokenizerParams, blocks: int) -> float:
    each = (
        POINTWISE_BLOCK * (blocks + POINTWISE_EXTRA)
        if params.stem == UNIT
        else CONVOLUTION_BLOCK * (blocks + CONVOLUTION_EXTRA)
    )
    levels = zip(params.resolutions, params.channels, strict=True)
    return sum(each * side**2 * width**2 for side, width in levels)


def _encode(params: TokenizerParams) -> float:
    return _pass_flops(params, params.encoder_blocks)


def _decode(params: TokenizerParams) -> float:
    return _pass_flops(params, params.decoder_blocks)


def _trained_frame(params: TokenizerParams, perceptual: float) -> float:
    return TRAINING_PASSES * (_encode(params) + _decode(params)) + LPIPS_FLOPS * bool(perceptual)


def _iris_flops(plan: TrainIris) -> float:
    tokenizer, model = plan.agent.tokenizer, plan.agent.world_model
    predict = TRANSFORMER_LAYER * model.layers * model.width**2 * (tokenizer.side**2 + 1)
    each = {
        "tokenizer": _trained_frame(tokenizer, plan.tokenizer_loss.perceptual),
        "world_model": TRAINING_PASSES * predict * model.context,
        "actor_critic": plan.imagination.horizon * (_decode(tokenizer) + 2 * predict),
    }
    return plan.real_steps * (_encode(tokenizer) + _decode(tokenizer)) + sum(
        each[name] * phase.batch * phase.updates * (min(phase.stop, plan.epochs) - phase.start)
        for name, phase in plan.phases.items()
    )


def _recipe_flops(recipe: Recipe) -> float:
    frames = recipe.updates * recipe.optimization.batch
    return frames * _trained_frame(recipe.tokenizer, recipe.loss.perceptual)


def training_seconds(sections: Sections) -> dict[str, float]:
    """On one core, for the two stages that may need a GPU."""
    iris, recipe = sections["train_iris"], sections["train_tokenizer"]
    return {
        "train_iris": 0 if iris.checkpoint else _iris_flops(iris) / FLOPS_A_CORE,
        "train_tokenizer": recipe.retrain * _recipe_flops(recipe) / FLOPS_A_CORE,
    }


def architecture(model: Model, sections: Sections) -> TokenizerParams | None:
    """Where the parameters tell it."""
    iris, recipe = sections["train_iris"], sections["train_tokenizer"]
    if model.source == "published":
        return recipe.tokenizer if recipe.retrain else TokenizerParams()
    return iris.agent.tokenizer if model.source == "agent" and not iris.checkpoint else None


def cost(sections: Sections) -> Cost:
    iris, collect, embed, sweep, controls = (
        sections[name] for name in ("train_iris", "collect", "embed", "sweep", "train_controls")
    )
    models = sections["models"].studied.values()
    frames = collect.episodes * min(STEPS_AN_EPISODE, collect.max_steps)
    crops = min(CROPS_A_FRAME * frames, embed.crops or CROPS_A_FRAME * frames)
    readings = sum(len(model.readings) for model in models)
    # Readings at the decoder's input crop cells, which all models share.
    embedded = crops * (2 + sum(ENCODER in model.readings for model in models))
    pixels = embedded * embed.crop_size**2 + sweep.count * sweep.crops * sweep.crop_size**2
    flops = RESNET_FLOPS_A_PIXEL * pixels + len(VARIANTS) * controls.seeds * _recipe_flops(controls)
    for sizes in filter(None, (architecture(model, sections) for model in models)):
        decoded = min(frames, sections["ground"].decoded_frames)
        encoded = frames + ENCODINGS_A_PROBE * min(frames, sections["ground"].frames)
        flops += encoded * _encode(sizes) + decoded * _decode(sizes)
    if judged := architecture(sections["models"].studied[sections["models"].judged], sections):
        decoding = sum(name in DECODED for name in (*sweep.targets, *sweep.input_targets))
        passes = decoding * min(frames, sweep.frames) * judged.side**2
        flops += 2 * passes * _decode(judged)  # each forward and backward
    seconds = flops / FLOPS_A_CORE + SECONDS_A_FRAME * frames
    seconds += ANALYSIS_SECONDS_A_CROP * crops * readings
    training = training_seconds(sections)
    serial = training.pop("train_iris") / iris.threads if iris.threads else 0
    stored = 0 if iris.checkpoint else iris.real_steps * iris.devices
    outputs = COMPRESSED_FRAME_BYTES * frames
    outputs += readings * (HEATMAPS_BYTES * frames + EMBEDDING_BYTES * crops)
    memory, memory_keys = needs(sections, crops)
    return Cost(
        core_seconds=seconds + sum(training.values()),
        disk_bytes=COMPRESSED_FRAME_BYTES * stored + COPIES * outputs,
        memory_bytes=memory,
        serial_seconds=serial,
        keys="collect.episodes, embed.crops or train_iris.collection.steps",
        memory_keys=memory_keys,
    )
