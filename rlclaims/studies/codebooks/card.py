"""What is known of a model under study without loading it."""

from pathlib import Path

from rlclaims.artifacts.tables import read_json, write_json
from rlclaims.studies.codebooks.model_params import Model


class Card(Model):
    codes: int
    grid: tuple[int, int]
    published_architecture: bool
    file: str | None  # the name of the user's checkpoint, wherever `path` links to
    revision: str  # of the user's file or factory, so that later stages see it change


def write_card(folder: Path, card: Card) -> None:
    write_json(folder / "card.json", card.model_dump())


def read_card(folder: Path) -> Card:
    return Card(**read_json(folder / "card.json"))
