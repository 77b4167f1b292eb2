"""One reading of the paper's method on a sample, with Grad-CAM and embedding as predict steps."""

from functools import partial
from pathlib import Path

import numpy as np

from lightning_modules.predict import Embeddings, Heatmaps
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import CodeTokenizer, encode
from rlclaims.studies.codebooks.method.crops import EmbedBoxes
from rlclaims.studies.codebooks.method.measures import Measures
from rlclaims.studies.codebooks.method.reading import Sample, measure_maps
from rlclaims.studies.codebooks.params import Analyze, Embed


def box_embedder(resnet: Path, params: Embed) -> EmbedBoxes:
    return partial(Embeddings(resnet, params.precision).of, size=params.crop_size)


def measure_reading(
    tokenizer: CodeTokenizer,
    sample: Sample,
    cam: GradCam,
    embed: Embed,
    analyze: Analyze,
    resnet: Path,
    weights: np.ndarray,
) -> Measures:
    tokens, codes = encode(tokenizer, sample.frames), len(tokenizer.codebook)
    maps = Heatmaps(tokenizer, cam).of(sample.frames, tokens)["maps"]
    return measure_maps(
        sample, tokens, maps, codes, box_embedder(resnet, embed), weights, embed, analyze
    )
