"""Every study's judgement, as the files that the report reads."""

from collections.abc import Sequence
from pathlib import Path

from rlclaims.artifacts.results import NotRunError, Results
from rlclaims.artifacts.tables import write_json, write_table
from rlclaims.studies.record import Judgement, Sections, Study

UNTESTED = "This run is too small to test the paper."
NOT_RUN = Judgement([], "not run", "Nothing yet.", {}, ran="This report has no run of this study.")


def write_scorecard(reports: Path, studies: Sequence[Study], sections: Sections) -> None:
    """From the tables in `reports/data`. Under `smoke`, no claim gets a verdict."""
    profile, own = sections["profile"], reports / "data/judge"
    tested, claims, metrics, about = profile != "smoke", [], dict[str, object](), {}
    for study in studies:
        try:
            found = study.judge(Results(reports), sections)
        except NotRunError:
            found = NOT_RUN
        for claim in found.claims:
            claim.scale = f"{claim.scale or found.scale} ({profile} profile)"
            claim.beside = claim.beside if tested else {}
            claims.append(
                claim.record(f"arXiv:{study.paper.arxiv}", tested) | {"study": study.name}
            )
        for name, table in found.tables.items():
            write_table(own / f"{name}.csv", table)
        metrics |= found.metrics
        about[study.name] = {
            "heading": study.heading,
            "paper": study.paper._asdict() | {"link": study.paper.link},
            "run": found is not NOT_RUN,
            "scale": found.scale,
            "ran": found.ran or f"We ran {found.scale}.",
            "summary": found.summary if tested else UNTESTED,
            "glossary": study.glossary,
            "main_figures": study.main_figures if found is not NOT_RUN else (),
            "metrics": list(found.metrics),
        }
    write_json(reports / "claims.json", claims)
    write_json(reports / "metrics.json", metrics)
    write_json(own / "run.json", {"profile": profile, "studies": about})
