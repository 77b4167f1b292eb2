"""One reading of the paper's method on a sample, with Grad-CAM and embedding as predict steps."""

from pathlib import Path

import numpy as np

from lightning_modules.predict import CROPS_A_STEP, Embeddings, Heatmaps
from rlclaims.codes.params import GradCam, InputCam
from rlclaims.codes.protocol import CodeTokenizer
from rlclaims.device import accelerator
from rlclaims.studies.codebooks.method.crops import EmbedBoxes
from rlclaims.studies.codebooks.method.measures import Measures
from rlclaims.studies.codebooks.method.reading import Sample, measure_maps
from rlclaims.studies.codebooks.params import Analyze, Embed


def box_embedder(resnet: Path, params: Embed) -> EmbedBoxes:
    """Every batch is full, so that no embedding's rounding depends on what else was embedded."""
    module, batch = Embeddings(resnet, params.precision), CROPS_A_STEP[accelerator()]

    def embed(frames: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        full = np.resize(boxes, (len(boxes) + -len(boxes) % batch, boxes.shape[1]))
        return module.of(frames, full, params.crop_size)[: len(boxes)]

    return embed


def measure_reading(
    tokenizer: CodeTokenizer,
    sample: Sample,
    cam: GradCam | InputCam,
    embed: Embed,
    analyze: Analyze,
    resnet: Path,
    weights: np.ndarray,
) -> Measures:
    codes = len(tokenizer.codebook)
    maps = Heatmaps(tokenizer, cam).of(sample.frames, sample.tokens)["maps"]
    return measure_maps(sample, maps, codes, box_embedder(resnet, embed), weights, embed, analyze)
