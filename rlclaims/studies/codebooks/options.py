"""What `rlclaims init` does with its options: changed parameters, and files for `inputs/`."""

from pathlib import Path
from typing import Any

from rlclaims.errors import UserError
from rlclaims.studies.codebooks.model_params import DECODER_INPUT, ENCODER
from rlclaims.studies.codebooks.shipped import shipped

AGENT = "checkpoint.pt"
YOURS = "yours"


def judge_own(content: Any, **model: str) -> None:
    """Put the user's model first, and make the verdicts speak of it."""
    models = content["models"]
    own = {YOURS: {**model, "readings": [DECODER_INPUT, ENCODER]}}
    ours = {
        name: each for name, each in models["studied"].items() if each["source"] != model["source"]
    }
    models["judged"], models["studied"] = YOURS, own | ours


def apply_options(
    content: Any, checkpoint: Path | None, tokenizer: str | None, pretrained: bool
) -> dict[str, Path]:
    """Changes `content` in place, once the user's models have been tried. Returns the files."""
    if checkpoint and (tokenizer or pretrained):
        raise UserError("give --checkpoint without --tokenizer or --pretrained")
    files = {}
    if checkpoint:
        from rlclaims.iris.checkpoint import load_crafter_agent

        load_crafter_agent(checkpoint)
        judge_own(content, source="agent")
    if tokenizer:
        from rlclaims.studies.codebooks.factories import build_tokenizer

        build_tokenizer(tokenizer, Path.cwd())
        judge_own(content, source="factory", path=tokenizer)
        top = tokenizer.partition(":")[0].partition(".")[0]
        files = {path.name: path for path in (Path(f"{top}.py"), Path(top)) if path.exists()}
    if checkpoint or tokenizer or pretrained:
        content["train_iris"]["checkpoint"], content["collect"]["published"] = AGENT, not checkpoint
        files[AGENT] = checkpoint or shipped("agent.pt")
    return files
