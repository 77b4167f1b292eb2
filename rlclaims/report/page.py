"""reports/index.html and reports/README.md, from the results alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from plotly.offline import get_plotlyjs

from rlclaims.artifacts.files import writing
from rlclaims.artifacts.results import Results, provenance
from rlclaims.artifacts.tables import read_json, read_table
from rlclaims.report import scorecard
from rlclaims.studies.record import Study


def write_report(
    studies: Sequence[Study],
    reports: Path,
    folder: Path,
    settings: dict[str, Any],
    paper: dict[str, Any],
    versions: str,
) -> None:
    """`settings` are this run's parameters, and `paper` the paper profile's, both by dotted key."""
    results, exhibits = Results(reports), read_json(reports / "exhibits.json")
    context = {
        "run": results.json("judge/run"),
        "studies": scorecard.studies(reports),
        "own": {study.name: study.page(results) for study in studies},
        "exhibits": exhibits,
        "shown_in": {file: exhibit for exhibit in exhibits for file in exhibit["files"]},
        "tables": {
            name: read_table(reports / f"{name}.csv").drop(columns=["profile", "scale"]).fillna("")
            for study in studies
            for name in study.shown_tables
        },
        "settings": settings,
        "departures": [
            (k, v, paper[k]) for k, v in settings.items() if paper.get(k, v) != v and k != "profile"
        ],
        "provenance": provenance(reports),
        "versions": versions.split(),
        "plotly": get_plotlyjs(),
        "card": scorecard,
    }
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["md"] = scorecard.markdown_text
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    for name in "index.html", "README.md":
        with writing(folder / name) as scratch:
            scratch.write_text(templates.get_template(name).render(context) + "\n", "utf-8")
