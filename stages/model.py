"""Make or fetch one tokenizer under study. Later stages see only this copy, and its card."""

from functools import partial

from rlclaims.artifacts.layout import AGENT, EPISODES, FINGERPRINTS, INPUTS, MODELS, TOKENIZER
from rlclaims.artifacts.shards import Shards
from rlclaims.codes.protocol import CodeTokenizer
from rlclaims.codes.trial import try_tokenizer
from rlclaims.iris.checkpoint import load_agent, load_crafter_agent
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.codebooks import models
from rlclaims.studies.codebooks.card import write_card
from rlclaims.studies.codebooks.factories import build_tokenizer
from rlclaims.studies.codebooks.model_params import Model, Models


def tokenizer_of(model: Model) -> CodeTokenizer:
    match model.source:
        case "published":
            return models.read_tokenizer(TOKENIZER / models.WEIGHTS)
        case "agent":
            return load_agent(AGENT).tokenizer
        case "checkpoint":
            return load_crafter_agent(INPUTS / str(model.path)).tokenizer
        case "factory":
            try_tokenizer(tokenizer := build_tokenizer(model, INPUTS.absolute()))
            return tokenizer
    stored = Shards(EPISODES, "episodes")
    return models.control(model.source, partial(stored.gather, "frames"), stored.column("episode"))


def main(run: Stage) -> None:
    model = run.params(Models).studied[run.key]
    file = (INPUTS / str(model.path)).resolve().name if model.source == "checkpoint" else None
    revision = (FINGERPRINTS / f"inputs/model-{run.key}").read_text().strip()
    card = models.store(MODELS / run.key, model, tokenizer_of(model), file, revision)
    write_card(run.results, card)


if __name__ == "__main__":
    run_stage(main)
