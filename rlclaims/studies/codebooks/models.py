"""The tokenizers under study: making each, storing it, and loading it again."""

from pathlib import Path
from typing import Any

import numpy as np

from rlclaims.artifacts.weights import read_weights, write_weights
from rlclaims.codes.protocol import CodeTokenizer, Shape, check_tokenizer
from rlclaims.iris.params import TokenizerParams
from rlclaims.iris.tokenizer import Tokenizer
from rlclaims.stats import held_out
from rlclaims.studies.codebooks.card import Card, read_card, write_card
from rlclaims.studies.codebooks.controls.patches import PatchTokenizer, Scrambled, fit_patches
from rlclaims.studies.codebooks.factories import build_tokenizer
from rlclaims.studies.codebooks.frames import FramesAt
from rlclaims.studies.codebooks.model_params import NEGATIVE, Model

WEIGHTS = "tokenizer.pt"
PATCH, PATCH_CODES = 16, 512  # the published tokenizer's cell, and its codebook's size
PATCH_FRAMES = 2000  # about as many give k-means its patches


def control(source: str, frames_at: FramesAt, episode: np.ndarray) -> CodeTokenizer:
    """`patches` or `scrambled`, fitted on the even episodes."""
    rows = np.flatnonzero(~held_out(episode))
    patches = fit_patches(frames_at(rows[:: 1 + len(rows) // PATCH_FRAMES]), PATCH, PATCH_CODES)
    return Scrambled(patches) if source == NEGATIVE else patches


def save_tokenizer(path: Path, tokenizer: Any) -> None:
    params = tokenizer.params.model_dump() if isinstance(tokenizer, Tokenizer) else {}
    write_weights(path, "tokenizer", params, tokenizer.state_dict())


def read_tokenizer(path: Path) -> Tokenizer:
    params, state = read_weights(path, "tokenizer")
    tokenizer = Tokenizer(TokenizerParams(**params))
    tokenizer.load_state_dict(state)
    return tokenizer.eval()


def store(
    folder: Path, model: Model, tokenizer: CodeTokenizer, file: str | None, revision: str
) -> Card:
    """A factory's tokenizer is built anew wherever it is needed, so only its card is stored."""
    if model.source != "factory":
        save_tokenizer(folder / WEIGHTS, tokenizer)
    published = isinstance(tokenizer, Tokenizer) and tokenizer.params == TokenizerParams()
    facts = check_tokenizer(tokenizer)._asdict() | {"published_architecture": published}
    write_card(folder, card := Card(**dict(model), **facts, file=file, revision=revision))
    return card


def shape_of(card: Card) -> Shape:
    return Shape(card.codes, card.grid)


def load(folder: Path, inputs: Path) -> CodeTokenizer:
    card = read_card(folder)
    if card.source == "factory":
        return build_tokenizer(card, inputs)
    if not card.is_control:
        return read_tokenizer(folder / WEIGHTS)
    _, state = read_weights(folder / WEIGHTS, "tokenizer")
    if card.source == NEGATIVE:
        return Scrambled(PatchTokenizer(state["patches.codebook"], PATCH))
    return PatchTokenizer(state["codebook"], PATCH)
