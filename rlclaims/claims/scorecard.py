"""All verdicts and headline metrics, from the stages' tables."""

from typing import Any

import pandas as pd

from rlclaims.artifacts.results import Results
from rlclaims.studies.cer import claims as cer
from rlclaims.studies.codebooks import claims as codebooks

PAPERS = {"codebooks": "arXiv:2407.19532", "cer": "arXiv:2210.17296"}


def judge(
    results: Results, profile: str, scales: dict[str, str]
) -> tuple[list[dict[str, Any]], pd.DataFrame]:
    """The entries of claims.json, and K1 to K4 under each reading."""
    health = results.table("health/estimates")
    readings = codebooks.sensitivity(results.table("sweep/readings"))
    found = (
        results.estimates("analyze") | results.estimates("ground") | results.estimates("controls")
    )
    studies = {
        "codebooks": codebooks.claims(
            found, readings, health["name"][health["met"] == "no"].tolist()
        ),
        "cer": cer.claims(results.table("analyze_cer/seeds")),
    }
    others = cer.other_readings(results.table("analyze_cer/comparisons"))
    for claim in studies["cer"]:
        if claim.id in cer.RANKINGS:
            claim.notes += others
    records = []
    for study, claims in studies.items():
        for claim in claims:
            scale = "in our reduced model" if claim.id in codebooks.CONTROLS else scales[study]
            records.append(
                claim.record(PAPERS[study], f"{scale} ({profile} profile)", profile != "smoke")
            )
    if profile == "smoke":
        readings[list(codebooks.SWEPT)] = "not tested"
    return records, readings


def metrics(results: Results) -> dict[str, Any]:
    def values(*stages: str) -> dict[str, float]:
        return {k: v.value for stage in stages for k, v in results.estimates(stage).items()}

    replay: dict[str, Any] = {}
    for row in results.table("analyze_cer/summary").query("reading == 'literal'").itertuples():
        measures = {"final_return": row.final_return, "optimal": row.optimal}
        replay.setdefault(row.experiment, {})[row.algorithm] = measures
    return {
        "iris": values("health"),
        "codebooks": values("analyze", "ground", "controls"),
        "cer": replay,
    }
