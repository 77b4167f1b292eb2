"""Each algorithm's learning curve in each experiment, as a run of its own in MLflow."""

from collections.abc import Iterator
from pathlib import Path

from rlclaims.artifacts.tables import read_table
from rlclaims.studies.cer.analysis import KEYS
from rlclaims.studies.cer.names import LITERAL, name_of, title_of
from rlclaims.studies.record import Child


def children(results: Path) -> Iterator[Child]:
    summary = read_table(results / "summary.csv").set_index(KEYS).drop(columns="exploratory")
    curves = read_table(results / "curves.csv")
    for keys, curve in curves[curves["reading"] == LITERAL].groupby(KEYS):
        _, experiment, algorithm = keys
        steps = [(row.episode, {"return": row.value}) for row in curve.itertuples()]
        yield Child(
            f"{experiment} {algorithm}",
            f"The mean return of {name_of(algorithm)} by episode, in {title_of(experiment)}.",
            dict(zip(KEYS, keys, strict=True)),
            [*steps, (0, summary.loc[keys].to_dict())],
        )
