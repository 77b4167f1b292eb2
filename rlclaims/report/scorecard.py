"""The verdicts as text: in the terminal, in Markdown, and in the project README."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from rlclaims.artifacts.tables import read_json

STUDIES = {"K": "The codebook paper", "R": "The replay paper"}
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


def by_study(claims: list[Record]) -> dict[str, list[Record]]:
    return {title: [c for c in claims if c["id"][0] == key] for key, title in STUDIES.items()}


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


def headline(claims: list[Record]) -> str:
    """The README's results."""
    lines = []
    for title, own in by_study(claims).items():
        lines += [f"**{title}**, {markdown_text(own[0]['scale'])}: {tally(own)}.", ""]
        lines += [
            "| | Claim | Verdict | Deciding measure, with its 95% interval |",
            "|---|---|---|---|",
        ]
        for c in own:
            lines.append(f"| {c['id']} | {c['statement']} | {c['verdict']} | {measured(c)} |")
        lines += [
            "",
            *(f"- {ids}: {markdown_text(note)}" for note, ids in shared_notes(own).items()),
            "",
        ]
    return re.sub("\n{3,}", "\n\n", "\n".join(lines)).strip()


def print_scorecard(reports: Path) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    for title, claims in by_study(read_json(reports / "claims.json")).items():
        table = Table("", "Claim", "Ours [95%]", "Verdict", title=f"{title}, {claims[0]['scale']}")
        for c in claims:
            table.add_row(
                c["id"], c["statement"], measured(c), f"{MARKS[c['verdict']]} {c['verdict']}"
            )
        console.print(table)
        for note, ids in shared_notes(claims).items():
            console.print(f"{ids}: {note}")
    print(f"The report: {(reports / 'index.html').absolute()}")
