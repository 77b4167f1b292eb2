"""The codebook study's exhibits. They show the judged model, unless they say otherwise."""

from collections.abc import Callable
from functools import partial

from rlclaims.artifacts.results import Results
from rlclaims.figures.style import Drawn
from rlclaims.studies.codebooks.figures import controls, galleries, health, models, paper
from rlclaims.studies.codebooks.tables import ModelResults


def _of_judged(draw: Callable[[Results], Drawn], results: Results) -> Drawn:
    return draw(ModelResults(results))


EXHIBITS = [
    exhibit._replace(draw=partial(_of_judged, exhibit.draw))
    for module in (models, galleries, paper, controls, health)
    for exhibit in module.EXHIBITS
]
