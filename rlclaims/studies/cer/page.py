"""The data behind the report's learning curves."""

from typing import Any

from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import plain
from rlclaims.studies.cer.figures.looks import colours
from rlclaims.studies.cer.names import name_of


def page(results: Results) -> dict[str, Any]:
    keys = ["reading", "experiment", "algorithm"]
    singles = results.table("analyze_cer/seed_curves").set_index([*keys, "seed"]).sort_index()
    found = []
    for key, curve in results.table("analyze_cer/curves").groupby(keys, sort=False):
        seeds = singles.loc[key].iloc[:, : len(curve)]
        series = curve[["episode", "value", "low", "high"]].round(2).to_dict("list")
        found.append(
            dict(zip(keys, key, strict=True))
            | series
            | {"seeds": seeds.index.tolist(), "singles": seeds.to_numpy()}
        )
    exploratory = (
        results.table("analyze_cer/summary").query("exploratory")["reading"].unique().tolist()
    )
    algorithms = list(dict.fromkeys(curve["algorithm"] for curve in found))
    looks = {"names": {a: name_of(a) for a in algorithms}, "colours": colours(algorithms)}
    return plain({"curves": found, "exploratory": exploratory} | looks)
