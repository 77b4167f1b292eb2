"""The codebook study's results, model by model."""

from pathlib import Path

from rlclaims.artifacts.results import Results
from rlclaims.studies.codebooks.card import Card


class ModelResults(Results):
    """One model under one reading: `analyze/codes` and `ground/meanings` name its own tables.

    By default that is the judged model, under its first reading.
    """

    def __init__(self, results: Results, model: str = "", reading: str = "") -> None:
        self.folder, self._under = results.folder, dict[str, str]()
        self.model = model or self.table("judge/models")["model"][0]
        self.card = Card(**self.json(f"model/{self.model}/card"))
        self._under = {
            "analyze": f"{self.model}/{reading or self.card.readings[0]}",
            "ground": self.model,
        }

    def path(self, file: str) -> Path:
        stage, _, name = file.partition("/")
        return super().path(Path(stage, self._under.get(stage, ""), name).as_posix())
