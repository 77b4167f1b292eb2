"""The verdicts as text: for the terminal, and for the templates."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import read_json

MARKS = {"holds": "✓", "contradicted": "✗", "inconclusive": "?", "not tested": "–"}
Record = dict[str, Any]


def number(value: float | None) -> str:
    if value is None or value != value:
        return "undefined"
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


def ranged(value: float | None, low: float | None = None, high: float | None = None) -> str:
    return number(value) if value is None else f"{number(value)} [{number(low)}, {number(high)}]"


def studies(reports: Path) -> list[Record]:
    """What `judge` wrote of each study, with its `name` and its `claims`."""
    claims, about = (
        read_json(reports / "claims.json"),
        Results(reports).json("judge/run")["studies"],
    )
    return [
        study | {"name": name, "claims": [claim for claim in claims if claim["study"] == name]}
        for name, study in about.items()
    ]


def tally(claims: list[Record]) -> str:
    counts = Counter(claim["verdict"] for claim in claims)
    words = {v: "hold" if v == "holds" and counts[v] > 1 else v for v in MARKS}
    return ", ".join(
        f"{counts[verdict]} {word}" for verdict, word in words.items() if counts[verdict]
    )


def markdown_text(text: object) -> str:
    """Users' text stays text."""
    return re.sub(r"([\\`*_\[\]<>|&~$!#])", r"\\\1", re.sub(r"\s+", " ", str(text)))


def print_scorecard(reports: Path) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    for study in studies(reports):
        table = Table(
            "", "Claim", "Verdict", "Finding", title=f"{study['heading']}: {study['scale']}"
        )
        for c in study["claims"]:
            table.add_row(
                c["id"], c["statement"], f"{MARKS[c['verdict']]} {c['verdict']}", c["finding"]
            )
        console.print(table)
        console.print(study["summary"])
    print(f"The report: {(reports / 'index.html').absolute()}")
