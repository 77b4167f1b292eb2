"""The data behind the report's learning curves."""

from typing import Any

from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import plain
from rlclaims.figures.colours import COLOURS
from rlclaims.studies.cer.names import NAMES


def page(results: Results) -> dict[str, Any]:
    keys = ["reading", "experiment", "algorithm"]
    singles = results.table("analyze_cer/seed_curves").set_index([*keys, "seed"]).sort_index()
    found = []
    for key, curve in results.table("analyze_cer/curves").groupby(keys, sort=False):
        seeds = singles.loc[key].iloc[:, : len(curve)].round(1)
        series = curve[["episode", "value", "low", "high"]].round(2).to_dict("list")
        found.append(
            dict(zip(keys, key, strict=True))
            | series
            | {"seeds": seeds.index.tolist(), "singles": seeds.to_numpy()}
        )
    exploratory = (
        results.table("analyze_cer/summary").query("exploratory")["reading"].unique().tolist()
    )
    return plain({"curves": found, "exploratory": exploratory, "names": NAMES, "colours": COLOURS})
