"""Writing every exhibit: PNG and PDF for a figure, CSV and LaTeX for its data."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from matplotlib.layout_engine import ConstrainedLayoutEngine

from rlclaims.artifacts.files import writing
from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import write_table
from rlclaims.figures.params import Plot
from rlclaims.figures.style import Exhibit, use_style
from rlclaims.studies.cer.figures import diagrams as cer_diagrams
from rlclaims.studies.cer.figures import results as cer
from rlclaims.studies.codebooks.figures import controls, galleries, health
from rlclaims.studies.codebooks.figures import paper as codebooks

EXHIBITS = [
    exhibit
    for module in (galleries, codebooks, controls, cer_diagrams, cer, health)
    for exhibit in module.EXHIBITS
]
LATEX_ROWS = 150  # a longer table is data for a figure, not a table for a paper


def _latex(table: pd.DataFrame, stamp: str) -> str:
    styled = table.style.hide(axis="index").format(escape="latex", na_rep="", precision=3)
    body = styled.format_index(escape="latex", axis=1).to_latex(hrules=True)
    return "% " + re.sub(r"\s+", " ", stamp) + "\n" + body


def _write(exhibit: Exhibit, results: Results, folder: Path, params: Plot) -> dict[str, Any]:
    use_style()
    name, title, caption, draw = exhibit
    run, files = results.json("judge/run"), []
    scale = run["scales"]["cer" if name.startswith("cer/") else "codebooks"]
    stamp = f"{run['profile']} profile, {scale}"
    figure, table = draw(results)
    if figure:
        figure.supxlabel(stamp, x=0.995, ha="right", size=7, color="0.35")
        figure.set_dpi(params.dpi)
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)  # laid out once, for both files
        box = figure.get_tightbbox().padded(0.05)
        for suffix, metadata in ("png", {}), ("pdf", {"CreationDate": None}):
            files.append(f"{name}.{suffix}")
            with writing(folder / files[-1]) as scratch:
                figure.savefig(scratch, dpi=params.dpi, metadata=metadata, bbox_inches=box)
    if table is not None:
        files.append(f"{name}.csv")
        write_table(folder / files[-1], table.assign(profile=run["profile"], scale=scale))
        if len(table) <= LATEX_ROWS:
            files.append(f"{name}.tex")
            (folder / files[-1]).write_text(_latex(table.reset_index(drop=True), stamp), "utf-8")
    if name == "iris/imagination" and (frames := health.animation(results)):
        files.append(f"{name}.gif")
        frames[0].save(
            folder / files[-1], save_all=True, append_images=frames[1:], duration=300, loop=0
        )
    ours = not title.startswith(("Figure", "Table"))
    return {"name": name, "title": title, "caption": caption, "ours": ours, "files": files}


def render(results: Results, folder: Path, params: Plot) -> list[dict[str, Any]]:
    """On as many workers as joblib is set to. Returns what the report needs to show them."""
    return Parallel()(delayed(_write)(e, results, folder, params) for e in EXHIBITS)
