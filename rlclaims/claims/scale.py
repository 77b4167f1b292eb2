"""At what scale each study ran, in the words that go beside its results."""

from typing import Any

from rlclaims.envs.grid import PAPER_GRIDS
from rlclaims.iris.params import TrainIris
from rlclaims.studies.cer.params import Learning, TrainCer
from rlclaims.studies.codebooks.params import Collect, Embed

PAPER = "at the paper's scale"
_SCHEDULES = {1: (0.995, 1000), 2: (0.995, 1000), 3: (0.999, 5000), 4: (0.999, 5000)}


def cer_scale(params: TrainCer) -> str:
    ours = {n: params.experiments.get(f"exp{n}") for n in PAPER_GRIDS}
    seeds = params.readings["literal"].seeds
    same = params.learning == Learning() and all(
        e and e.grid == PAPER_GRIDS[n] and (e.epsilon_decay, e.episodes) == _SCHEDULES[n]
        for n, e in ours.items()
    )
    scale = PAPER if same and seeds >= 10 else "at a reduced or changed scale"
    return f"{scale}, verdicts on {seeds} seeds"


def codebook_scale(
    profile: str, source: dict[str, Any], iris: TrainIris, collect: Collect, embed: Embed
) -> str:
    full_study = collect.episodes >= 714 and embed.crop_size == 224 and embed.crops is None
    if source["name"]:
        shown = ", shown random play" if source["factory"] else ""
        scale = PAPER if full_study else "at a reduced scale"
        return f"in your model {source['name']}{shown}, {scale}"
    full_model = (
        source["published_architecture"] and iris.real_steps >= 100_000 and iris.epochs >= 600
    )
    return PAPER if profile == "paper" and full_model and full_study else "in our reduced model"
