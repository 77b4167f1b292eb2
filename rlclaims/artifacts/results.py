"""A stage's small results, from which every verdict and figure is made."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.layout import REPORTS, results
from rlclaims.artifacts.tables import read_json, read_table, write_table
from rlclaims.errors import UserError
from rlclaims.stats import Estimate


def estimates_table(estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    rows = [(name, *estimate) for name, estimate in estimates.items()]
    return pd.DataFrame(rows, columns=["name", *Estimate._fields])


def to_estimates(table: pd.DataFrame) -> dict[str, Estimate]:
    rows = table[["name", *Estimate._fields]].itertuples(index=False)
    return {name: Estimate(*values) for name, *values in rows}


def write_results(stage: str, **tables: pd.DataFrame) -> None:
    for name, table in tables.items():
        write_table(results(stage) / f"{name}.csv", table)


def provenance(reports: Path) -> dict[str, Any]:
    """By stage, its time and its hardware."""
    names = (Path(name) for name in read_json(reports / "manifests/judge.json"))
    own = (name for name in names if name.parent.name == "provenance")
    return {name.stem: read_json(reports / "provenance" / name.name) for name in own}


class NotRunError(UserError):
    """A stage has no results here. Under `dvc repro --single-item`, a report does without it."""


class Results:
    """Reads a reports folder. A name is `stage/file`, without the suffix."""

    def __init__(self, reports: Path = REPORTS) -> None:
        self.folder = reports / "data"

    def has(self, stage: str) -> bool:
        return (self.folder / stage).is_dir()

    def path(self, file: str) -> Path:
        if not self.has(stage := file.partition("/")[0]):
            raise NotRunError(f"The stage {stage} has no results. `rlclaims run` makes them.")
        return self.folder / file

    def table(self, name: str) -> pd.DataFrame:
        return read_table(self.path(f"{name}.csv"))

    def estimates(self, stage: str) -> dict[str, Estimate]:
        return to_estimates(self.table(f"{stage}/estimates"))

    def arrays(self, name: str) -> Arrays:
        return read_arrays(self.path(f"{name}.npz"), "examples")

    def json(self, name: str) -> Any:
        return read_json(self.path(f"{name}.json"))
