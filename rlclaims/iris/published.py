"""IRIS's tokenizer as published, trained on Crafter. docs/published-tokenizer.md says how."""

import hashlib
from pathlib import Path

import torch
from safetensors.torch import load

from rlclaims.errors import UserError
from rlclaims.iris.params import TokenizerParams
from rlclaims.iris.tokenizer import Tokenizer

WEIGHTS = Path(__file__).with_name("shipped") / "tokenizer.safetensors"
CURVE = WEIGHTS.with_name("training.csv")
SHA256 = "b5ad7ba4949aa25ae2df40c2e9e821d46cb94374b7ba0bf134f4676e2b6a7a64"


def published_tokenizer() -> Tokenizer:
    """A fresh copy on the CPU, in fp32 and in eval mode."""
    content = WEIGHTS.read_bytes()
    if (found := hashlib.sha256(content).hexdigest()) != SHA256:
        raise UserError(f"{WEIGHTS} has SHA-256 {found}, not {SHA256}. Reinstall rlclaims.")
    with torch.random.fork_rng(devices=[]):  # the initial weights are thrown away
        tokenizer = Tokenizer(TokenizerParams())
    tokenizer.load_state_dict(load(content))
    return tokenizer.eval()
