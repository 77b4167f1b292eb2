"""Writing every exhibit: PNG and PDF for a figure, CSV and LaTeX for its data."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from matplotlib.layout_engine import ConstrainedLayoutEngine

from rlclaims.artifacts.files import writing
from rlclaims.artifacts.results import NotRunError, Results
from rlclaims.artifacts.tables import write_table
from rlclaims.figures.latex import latex
from rlclaims.figures.params import Plot
from rlclaims.figures.style import Exhibit, use_style
from rlclaims.studies.record import Study

STAMP_LETTERS_AN_INCH = 18
LABELLED_ROWS = 2000  # in a longer table, repeating the scale would be most of the file
LATEX_ROWS = 150  # a longer table is data for a figure, not a table for a paper


def _write(
    study: str, exhibit: Exhibit, results: Results, folder: Path, params: Plot
) -> dict[str, Any] | None:
    use_style()
    name, title, caption, draw, animate, scale, stage, for_paper = exhibit
    run, files = results.json("judge/run"), []
    scale = scale or run["studies"][study]["scale"]
    stamp = f"{run['profile']} profile, {scale}"
    try:
        figure, table = draw(results)
    except NotRunError:
        return None
    if figure:
        lines = textwrap.fill(stamp, int(STAMP_LETTERS_AN_INCH * figure.get_figwidth()))
        figure.supxlabel(lines, x=0.995, ha="right", size=7, color="0.35")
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
        labels = {"profile": run["profile"], "scale": scale} if len(table) <= LABELLED_ROWS else {}
        write_table(folder / files[-1], table.assign(**labels))
        if len(table) <= LATEX_ROWS:
            files.append(f"{name}.tex")
            (folder / files[-1]).write_text(latex(for_paper(table), stamp), "utf-8")
    if animate and (frames := animate(results)):
        files.append(f"{name}.gif")
        frames[0].save(
            folder / files[-1], save_all=True, append_images=frames[1:], duration=300, loop=0
        )
    ours = not title.startswith(("Figure", "Table"))
    return {
        "study": study,
        "name": name,
        "title": title,
        "caption": caption,
        "ours": ours,
        "files": files,
        "stage": stage,
    }


def render(
    studies: Sequence[Study], results: Results, folder: Path, params: Plot
) -> list[dict[str, Any]]:
    """On as many workers as joblib is set to. Returns what the report needs to show them."""
    judged = results.json("judge/run")["studies"]
    exhibits = ((s.name, each) for s in studies if judged[s.name]["run"] for each in s.exhibits())
    written = Parallel()(delayed(_write)(*each, results, folder, params) for each in exhibits)
    return list(filter(None, written))
