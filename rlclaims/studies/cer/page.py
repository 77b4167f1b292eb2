"""The data behind the report's learning curves."""

from typing import Any

from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import plain
from rlclaims.studies.cer.analysis import KEYS
from rlclaims.studies.cer.colours import colours
from rlclaims.studies.cer.measures import WINDOW
from rlclaims.studies.cer.names import READINGS, label_of, name_of, title_of


def _reading(name: str, exploratory: bool) -> dict[str, str]:
    about = READINGS[name][1] if name in READINGS else "A reading of your own."
    return {"label": label_of(name) + " (exploratory)" * exploratory, "about": about}


def page(results: Results) -> dict[str, Any]:
    singles = results.table("analyze_cer/seed_curves").set_index([*KEYS, "seed"]).sort_index()
    summary, curves = results.table("analyze_cer/summary"), []
    counts, grids = summary.set_index(KEYS)["seeds"], results.table("analyze_cer/table1")
    for key, curve in results.table("analyze_cer/curves").groupby(KEYS, sort=False):
        seeds = singles.loc[key].iloc[:, : len(curve)]
        series = curve[["episode", "value", "low", "high"]].round(2).to_dict("list")
        shown = {"count": counts[key], "seeds": seeds.index.tolist(), "singles": seeds.to_numpy()}
        curves.append(dict(zip(KEYS, key, strict=True)) | series | shown)
    readings = summary[["reading", "exploratory"]].drop_duplicates().to_numpy()
    return plain(
        {
            "heading": "Curves",
            "curves": curves,
            "window": WINDOW,
            "readings": {name: _reading(name, exploratory) for name, exploratory in readings},
            "experiments": {
                row.experiment: {"label": title_of(row.experiment), "best": row.best_return}
                for row in grids.itertuples()
            },
            "names": {name: name_of(name) for name in summary["algorithm"]},
            "colours": colours(summary["algorithm"]),
        }
    )
