"""One model's tokens for every held-out frame, and under each reading a heatmap for each token."""

from pathlib import Path
from typing import Any

import numpy as np

from lightning_modules.predict import Heatmaps
from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import EPISODES, HEATMAPS, INPUTS, MODELS
from rlclaims.artifacts.shards import Shards, write_shards
from rlclaims.codes.params import AT_DECODER_INPUT, GradCam
from rlclaims.codes.protocol import encode
from rlclaims.device import accelerator
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks import models
from rlclaims.studies.codebooks.card import Card, read_card
from rlclaims.studies.codebooks.method.cells import Table, own_cells
from rlclaims.studies.codebooks.model_params import DECODER_INPUT, ENCODER

ROWS_A_JOB = 32
STEPS = ["episode", "step", "tokens"]


def encoded(model: tuple[Path, Path], card: Card, episodes: Path, params: GradCam) -> Arrays:
    """The encoder reading's pass also gives the tokens, and the agent's come with the episodes."""
    played = read_arrays(episodes, "episodes", ["frames", *STEPS])
    frames, known = played.pop("frames"), played["tokens"] if card.source == "agent" else None
    if ENCODER in card.readings:
        return played | Heatmaps(models.load(*model), params).of(frames, known)
    if known is None:
        tokenizer: Any = models.load(*model)
        played["tokens"] = encode(tokenizer.to(accelerator()), frames)
    return played


def decoded(model: tuple[Path, Path], card: Card, tokens: np.ndarray) -> Arrays:
    if card.is_control:
        return own_cells(len(tokens), card.grid)
    unread = np.zeros((len(tokens), 64, 64, 3), np.uint8)
    return Heatmaps(models.load(*model), AT_DECODER_INPUT).of(unread, tokens)


def looked_up(encoded: Path, table: Table, found: Arrays) -> Arrays:
    steps = read_arrays(encoded, "heatmaps", STEPS)
    return steps | {name: table.look_up(values, steps["tokens"]) for name, values in found.items()}


def main(run: Stage) -> None:
    model, device = (MODELS.absolute() / run.key, INPUTS.absolute()), accelerator()
    card, played = read_card(model[0]), Shards(EPISODES, "episodes")
    jobs = [(model, card, path, run.params(GradCam)) for path in played.paths]
    parts = {ENCODER: run.fan_out("heatmaps", encoded, jobs, device)}
    if DECODER_INPUT in card.readings:
        tokens = [read_arrays(part, "heatmaps", ["tokens"])["tokens"] for part in parts[ENCODER]]
        table = Table.of(np.concatenate(tokens), card.codes)
        rows = np.split(table.tokens, range(ROWS_A_JOB, len(table.tokens), ROWS_A_JOB))
        done = run.fan_out("passes", decoded, [(model, card, some) for some in rows], device)
        each = [read_arrays(part, "passes") for part in done]
        found = {name: np.concatenate([part[name] for part in each]) for name in ("maps", "peaks")}
        lookups = [(part, table, found) for part in parts[ENCODER]]
        parts[DECODER_INPUT] = run.fan_out("heatmaps", looked_up, lookups)
    for reading in card.readings:
        stored = write_shards(HEATMAPS / run.key / reading, "heatmaps", parts[reading])
        run.log({f"{reading}/zero_share": float((stored.column("peaks") == 0).mean())})


if __name__ == "__main__":
    run_stage(main)
