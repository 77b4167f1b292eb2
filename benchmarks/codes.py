"""Grad-CAM beside the `grad-cam` package, and frames to scores beside a plain batched pipeline."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

from benchmarks.timing import Row, compare
from rlclaims.codes import gradcam
from rlclaims.iris import published_tokenizer
from rlclaims.iris.params import TokenizerParams
from tests.plain import codes as plain
from tests.samples import consistency_by_code, random_play, resnet_weights, untrained_tokenizer

STUDY_FRAMES = 17_000
CODES_IN_USE = 263  # by the published tokenizer


def _gradcam(work: str, tokenizer, frames: torch.Tensor, batched: bool, layer: int = 8) -> Row:
    ours = partial(gradcam, tokenizer, frames, layer=layer)
    theirs, found = partial(plain.package_gradcam, tokenizer, frames, layer, batched), []
    name = "`grad-cam`, " + ("batched" if batched else "once a code")
    row = compare(f"Grad-CAM, {work}", ours, name, lambda: found.append(theirs()))
    return row._replace(
        note=f"maps within {abs(ours().numpy() - found[0]).max() / found[0].max():.0e} of the peak"
    )


def _decoder_input(frames: torch.Tensor) -> Row:
    """Both sides are given the tokens, and their times are scaled up to a study's size.

    Ours is scaled to the most that it can need: a pass for every code in use at every position.
    """
    tokenizer = published_tokenizer()
    tokens, found = tokenizer.encode(frames), []
    rows = torch.arange(STUDY_FRAMES) % len(frames)
    ours = partial(gradcam, tokenizer, frames[rows], "decoder", "input", tokens[rows])
    row = compare(
        f"Grad-CAM at the published decoder's input, {STUDY_FRAMES:,} frames",
        ours,
        "`grad-cam`, once a code",
        lambda: found.append(plain.package_input_maps(tokenizer, tokens[:2])),
    )
    passes, most = sum(len(column.unique()) for column in tokens.T), CODES_IN_USE * tokens.shape[1]
    error = abs(gradcam(tokenizer, frames[:2], "decoder", "input").numpy() - found[0]).max()
    return row._replace(
        ours=[seconds * most / passes for seconds in row.ours],
        theirs=[seconds * STUDY_FRAMES / 2 for seconds in row.theirs],
        note=f"scaled up from {passes} passes of at most {most:,}, and the baseline from 2 frames; "
        f"maps within {error / found[0].max():.0e} of the peak",
    )


def _scores(tokenizer, frames: np.ndarray) -> Row:
    resnet, ours, theirs = plain.resnet(resnet_weights()), {}, {}
    row = compare(
        f"{len(frames)} frames to consistency, 112-pixel crops",
        lambda: ours.update(consistency_by_code(tokenizer, frames, 112, "auto")),
        "plain batched fp32",
        lambda: theirs.update(plain.consistency_by_code(tokenizer, frames, resnet, 112)),
        repeats=2,
    )
    return row._replace(note=f"scores within {max(abs(ours[c] - theirs[c]) for c in theirs):.4f}")


def run() -> Iterator[Row]:
    frames = random_play()[0][::23][:48].copy()
    some, full = torch.from_numpy(frames[:8]), untrained_tokenizer(**TokenizerParams().model_dump())
    for batched in False, True:
        yield _gradcam("8 frames, full-size encoder", full, some, batched)
    yield _gradcam("32 frames, full-size encoder", full, torch.from_numpy(frames[:32]), False)
    large = untrained_tokenizer(stem=4, channels=(64, 128), codes=4096)
    yield _gradcam("8 frames, 64 tokens of 4,096 codes", large, some, True, 16)
    yield _decoder_input(some)
    yield _scores(untrained_tokenizer(), frames)
