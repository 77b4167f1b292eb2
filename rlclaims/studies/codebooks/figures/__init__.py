"""The codebook study's exhibits. They show the judged model, unless they say otherwise."""

from collections.abc import Callable
from functools import partial

from rlclaims.artifacts.results import Results
from rlclaims.figures.style import Drawn
from rlclaims.studies.codebooks.figures import controls, galleries, health, models, paper
from rlclaims.studies.codebooks.tables import ModelResults

SCALES = dict.fromkeys((each.name for each in health.EXHIBITS), "the agent that plays") | {
    "iris/tokenizer": "the published tokenizer's recipe",
    "codebooks/hypotheses": "small tokenizers of our own",
    "codebooks/sweep": "the judged model, on a small sample of frames and crops",
    "codebooks/grounding": "the judged model, on a sample of frames",
}
MADE_BY = {  # the stage, and how its exhibits' names begin
    "train_tokenizer": ("iris/tokenizer",),
    "train_iris": ("iris/",),
    "sweep": ("codebooks/sweep",),
    "controls": ("codebooks/hypotheses",),
    "analyze@${models.judged}": ("codebooks/figure", "codebooks/table", "codebooks/null"),
    "ground@${models.judged}": ("codebooks/",),
}


def _of_judged(draw: Callable[[Results], Drawn], results: Results) -> Drawn:
    return draw(ModelResults(results))


EXHIBITS = [
    exhibit._replace(
        draw=partial(_of_judged, exhibit.draw),
        scale=SCALES.get(exhibit.name, ""),
        stage=next(stage for stage, names in MADE_BY.items() if exhibit.name.startswith(names)),
    )
    for module in (models, galleries, paper, controls, health)
    for exhibit in module.EXHIBITS
]
