"""reports/index.html and reports/README.md, from the results alone."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from plotly.offline import get_plotlyjs

from rlclaims.artifacts.files import writing
from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import read_json, read_table
from rlclaims.report import explorer, scorecard

SHOWN_TABLES = ("iris/health", "cer/table1")


def write_report(
    reports: Path, settings: dict[str, Any], paper: dict[str, Any], stages: list[str], versions: str
) -> None:
    """`settings` are this run's parameters, and `paper` the paper profile's, both by dotted key."""
    results, claims = Results(reports), read_json(reports / "claims.json")
    exhibits = read_json(reports / "exhibits.json")
    context = {
        "run": results.json("judge/run"),
        "sizes": results.json("analyze/sizes"),
        "studies": scorecard.by_study(claims),
        "exhibits": exhibits,
        "shown_in": {file: exhibit for exhibit in exhibits for file in exhibit["files"]},
        "tables": {
            name: read_table(reports / f"{name}.csv").drop(columns=["profile", "scale"]).fillna("")
            for name in SHOWN_TABLES
        },
        "settings": settings,
        "departures": [
            (k, v, paper[k]) for k, v in settings.items() if paper.get(k, v) != v and k != "profile"
        ],
        "provenance": {stage: read_json(reports / f"provenance/{stage}.json") for stage in stages},
        "versions": versions.split(),
        "codes": explorer.codes(results),
        "curves": explorer.curves(results),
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
        with writing(reports / name) as scratch:
            scratch.write_text(templates.get_template(name).render(context) + "\n", "utf-8")
