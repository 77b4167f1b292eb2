"""Each algorithm's colour, in the figures and on the page."""

from collections.abc import Iterable
from itertools import cycle

from rlclaims.figures.colours import COLOURS, GREY, RED

RULE_COLOURS = RED, "#000000", "#56B4E9", GREY  # for a user's rules, in turn


def colours(algorithms: Iterable[str]) -> dict[str, str]:
    spare = cycle(RULE_COLOURS)
    return {name: COLOURS.get(name) or next(spare) for name in dict.fromkeys(algorithms)}
