"""The verdicts as text: in the terminal, in Markdown, and in the project README."""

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
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def ranged(value: float | None, low: float | None = None, high: float | None = None) -> str:
    return number(value) if value is None else f"{number(value)} [{number(low)}, {number(high)}]"


def ours(claim: Record) -> str:
    return ranged(claim["our_value"], *claim["interval"] or ()) if claim["measure"] else ""


def bar(claim: Record) -> str:
    """What the deciding measure must be for the claim to hold."""
    rule = next(part["rule"] for part in claim["parts"] if part["measure"] == claim["measure"])
    return rule.partition(";")[0]


def measured(claim: Record) -> str:
    return f"{claim['measure']}: {ours(claim)} (needs {bar(claim)})" if claim["measure"] else ""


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


def shared_notes(claims: list[Record]) -> dict[str, str]:
    """Each distinct note, and the claims that carry it."""
    notes = dict.fromkeys(note for claim in claims for note in claim["notes"])
    return {note: ", ".join(c["id"] for c in claims if note in c["notes"]) for note in notes}


def markdown_text(text: object) -> str:
    """Users' text stays text."""
    return re.sub(r"([\\`*_\[\]<>|&~$!#])", r"\\\1", re.sub(r"\s+", " ", str(text)))


def beside(claim: Record) -> str:
    return "; ".join(f"{name}: {other['verdict']}" for name, other in claim["beside"].items())


def headline(reports: Path) -> str:
    """The README's results."""
    lines = []
    for study in studies(reports):
        paper, figure = study["paper"], study["main_figures"][:1]
        lines += [f"**[{paper['title']}]({paper['link']})** says: {paper['thesis']}", ""]
        lines += [f"What we ran: {markdown_text(study['scale'])}.", ""]
        lines += [markdown_text(study["summary"]), ""]
        lines += [f"![{study['heading']}: what we found](reports/{name}.png)\n" for name in figure]
        lines += ["| | Claim | Verdict |", "|---|---|---|"]
        lines += [f"| {c['id']} | {c['statement']} | {c['verdict']} |" for c in study["claims"]]
        lines += [""]
    return "\n".join(lines).strip()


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
