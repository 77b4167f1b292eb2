"""reports/index.html and reports/README.md, from the results alone."""

import base64
import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from PIL import Image
from plotly.offline import get_plotlyjs

from rlclaims.artifacts.files import writing
from rlclaims.artifacts.results import Results, provenance
from rlclaims.artifacts.tables import read_json, read_table
from rlclaims.report import scorecard
from rlclaims.report.terms import Terms
from rlclaims.studies.record import Study


def _packed(value: object) -> str:
    """JSON, gzipped, which makes Plotly a third of its size. `unpack` in page.js undoes it."""
    return base64.b64encode(gzip.compress(json.dumps(value).encode(), 6, mtime=0)).decode()


def render(name: str, reports: Path, **more: Any) -> str:
    """One of the templates. All have the studies' verdicts, and their exhibits."""

    def size(file: str) -> tuple[int, int]:
        with Image.open(reports / file) as picture:
            return picture.size

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"md": scorecard.markdown_text, "packed": _packed, "size": size}
    studies, exhibits = scorecard.studies(reports), read_json(reports / "exhibits.json")
    templates.globals |= more | {
        "profile": Results(reports).json("judge/run")["profile"],
        "studies": studies,
        "terms": {study["name"]: Terms(study["glossary"]) for study in studies},
        "exhibits": exhibits,
        "shown_in": {file: exhibit for exhibit in exhibits for file in exhibit["files"]},
        "card": scorecard,
    }
    return templates.get_template(name).render().strip() + "\n"


def write_report(
    studies: Sequence[Study],
    reports: Path,
    folder: Path,
    settings: dict[str, Any],
    paper: dict[str, Any],
    versions: str,
) -> None:
    """`settings` are this run's parameters, and `paper` the paper profile's, both by dotted key."""
    results = Results(reports)
    judged = results.json("judge/run")["studies"]
    page = render(
        "index.html",
        reports,
        own={
            study.name: study.page(results) if judged[study.name]["run"] else {}
            for study in studies
        },
        tables={
            name: read_table(reports / f"{name}.csv").drop(columns=["profile", "scale"]).fillna("")
            for study in studies
            for name in study.shown_tables
            if (reports / f"{name}.csv").exists()
        },
        settings=settings,
        departures=[
            (k, v, paper[k]) for k, v in settings.items() if paper.get(k, v) != v and k != "profile"
        ],
        provenance=provenance(reports),
        versions=versions.split(),
        plotly=get_plotlyjs(),
    )
    for name, text in ("index.html", page), ("README.md", render("README.md", reports, root="")):
        with writing(folder / name) as scratch:
            scratch.write_text(text, "utf-8")
