"""The table of models side by side, from Python and with no workspace."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from rich.console import Console
from rich.progress import Progress
from safetensors.torch import load_file

from rlclaims.artifacts.arrays import read_arrays
from rlclaims.artifacts.pretrained import find_weights
from rlclaims.codes import cam
from rlclaims.codes.adapters import adapted, named
from rlclaims.codes.params import AT_DECODER_INPUT
from rlclaims.codes.protocol import CodeTokenizer, check_tokenizer, encode
from rlclaims.codes.trial import try_tokenizer
from rlclaims.errors import UserError
from rlclaims.iris.published import published_tokenizer
from rlclaims.pipeline.workspace import profile_sections
from rlclaims.stats import Estimate, estimate, resampling_weights
from rlclaims.studies.codebooks import episodes as play
from rlclaims.studies.codebooks import models
from rlclaims.studies.codebooks.comparison import models_table
from rlclaims.studies.codebooks.grounding.meaning import usage
from rlclaims.studies.codebooks.grounding.own_code import own_code
from rlclaims.studies.codebooks.grounding.truth import Tokenized, Truth
from rlclaims.studies.codebooks.method.analysis import counted
from rlclaims.studies.codebooks.method.cells import own_cells
from rlclaims.studies.codebooks.method.crops import cut, subsample
from rlclaims.studies.codebooks.method.embedder import WIDTH, Embedder
from rlclaims.studies.codebooks.method.reading import Sample, measure_maps
from rlclaims.studies.codebooks.model_params import CONTROLS
from rlclaims.studies.codebooks.shipped import shipped

OURS = "published", *CONTROLS
CROPS_AT_ONCE = 16


def _embed(embedder: Embedder, size: int, frames: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    parts = (boxes[start : start + CROPS_AT_ONCE] for start in range(0, len(boxes), CROPS_AT_ONCE))
    vectors = (embedder(torch.from_numpy(cut(frames, part, size))).numpy() for part in parts)
    return np.concatenate([np.zeros((0, WIDTH), np.float16), *vectors])


def _consistency(
    tokenizer: CodeTokenizer, is_control: bool, sample: Sample, weights: np.ndarray, sections: Any
) -> dict[str, Estimate]:
    """The paper's measures, at the decoder's input."""
    shape, embed, analyze = check_tokenizer(tokenizer), sections["embed"], sections["analyze"]
    if is_control:
        maps = own_cells(len(sample.frames), shape.grid)["maps"]
    else:
        frames, tokens = map(torch.from_numpy, (sample.frames, sample.tokens))
        maps = cam.normalized(cam.gradcam(tokenizer, frames, *AT_DECODER_INPUT, tokens))["maps"]
    embedder = Embedder(load_file(find_weights(embed.weights.name, embed.weights.sha256)))
    embed_boxes = partial(_embed, embedder, embed.crop_size)
    found = measure_maps(sample, maps, shape.codes, embed_boxes, weights, embed, analyze)
    pool = found.pool.assign(embedding=np.arange(len(found.pool)))
    _, more = counted(found.occurrences, pool, found.vectors.__getitem__, found, analyze)
    return found.estimates | more


def audit(
    tokenizers: Mapping[str, torch.nn.Module],
    episodes: int = 40,
    beside: Sequence[str] = (),
    crops: int = 0,
) -> pd.DataFrame:
    """A row for each tokenizer, as in `models.csv`, on the first of the published episodes.

    `beside` adds any of "published", "patches" and "scrambled". With `crops`, that many are
    embedded for each model, which adds the paper's own measures. It works on copies.
    """
    if not isinstance(tokenizers, Mapping) or not tokenizers:
        raise UserError('audit takes tokenizers by name, such as {"mine": tokenizer}')
    if wrong := [name for name in beside if name not in OURS or name in tokenizers]:
        raise UserError(f"beside takes those of {OURS} that name none of yours, not {wrong}")
    settings = "collect.published=true", f"collect.episodes={episodes}", f"embed.crops={crops or 1}"
    sections, studied = profile_sections("cpu", settings), dict[str, CodeTokenizer]()
    for name, module in tokenizers.items():
        studied |= named(name, adapted(module))
    for tokenizer in studied.values():
        try_tokenizer(tokenizer)

    with Progress(console=Console(stderr=True)) as bar:
        script, collect = read_arrays(shipped("episodes.npz"), "script"), sections["collect"]
        groups = bar.track(play.groups(collect), description="Replaying episodes")
        steps = play.joined([e for group in groups for e in play.replay(script, group, collect)])
        frames, truth = steps["frames"], Truth(*(steps[name] for name in Truth._fields))
        weights, ground = (
            resampling_weights(episodes, sections["analyze"].resamples),
            sections["ground"],
        )
        rows = subsample(len(frames), ground.decoded_frames, np.random.default_rng(ground.seed))
        positions, estimates, replicates = {}, {}, {}
        for name in bar.track([*studied, *beside], description="Measuring models"):
            if is_control := name in CONTROLS and name in beside:
                studied[name] = models.control(name, frames.__getitem__, truth.episode)
            tokenizer = studied[name] if name in studied else published_tokenizer()
            tokens, shape = encode(tokenizer, frames), check_tokenizer(tokenizer)
            decoded = Tokenized(frames[rows], tokens[rows], truth.at(rows), shape, weights)
            own = own_code(tokenizer, decoded)
            found = usage(tokens, truth, shape, weights) | {k: estimate(v) for k, v in own.items()}
            if crops:
                sample = Sample(frames, tokens, truth.episode)
                found |= _consistency(tokenizer, is_control, sample, weights, sections)
            positions[name], estimates[name], replicates[name] = tokens.shape[1], found, own
    return models_table(positions, estimates, replicates)
