"""The codebook study's verdicts, with every other model's beside them."""

from dataclasses import replace
from typing import Any

import pandas as pd

from rlclaims.artifacts.results import Results, to_estimates
from rlclaims.stats import Estimate
from rlclaims.studies.codebooks import claims, lead, scale
from rlclaims.studies.codebooks.claims import Evidence
from rlclaims.studies.codebooks.comparison import models_table
from rlclaims.studies.codebooks.glossary import role
from rlclaims.studies.codebooks.model_params import POSITIVE
from rlclaims.studies.codebooks.statements import PAPER_CODES, STATEMENTS, Statement
from rlclaims.studies.codebooks.tables import ModelResults
from rlclaims.studies.record import Judgement, Sections
from rlclaims.verdicts import HOLDS, Claim

SWEPT = ("K1", "K2", "K4")  # a sample has too few crops in each episode and place for K3's null
FEWER_CODES = ("K1", "K5", "K6")  # the claims on which the number of codes in use bears


def _evidence(own: ModelResults) -> Evidence:
    readings: dict[str, claims.Estimates] = {
        reading: ModelResults(own, own.model, reading).estimates("analyze")
        for reading in own.card.readings
    }
    return Evidence(readings, own.estimates("ground"))


def sensitivity(sweep: pd.DataFrame) -> pd.DataFrame:
    """The swept claims by their rules alone, under each swept reading."""
    rows = [
        {"reading": reading}
        | {s.id: claims.plain(s, to_estimates(table)).verdict for s in STATEMENTS if s.id in SWEPT}
        for reading, table in sweep.groupby("reading", sort=False)
    ]
    return pd.DataFrame(rows)


def _add_sweep(judged: dict[str, Claim], sweep: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Notes where a verdict varies. Returns all the swept verdicts, and a sentence on K1's."""
    swept, tried = sensitivity(sweep), len(sweep.drop_duplicates(["layer", "target"]))
    for name in SWEPT[1:]:
        if len(counts := swept[name].value_counts()) > 1:
            spread = ", ".join(f"{verdict} under {count}" for verdict, count in counts.items())
            judged[name].notes.append(f"On a small sample, the swept readings give: {spread}.")
    passing = "; ".join(swept["reading"][swept["K1"] == HOLDS])
    outcome = f"these give it: {passing}" if passing else "none does either"
    return swept, f"Of {tried} choices of layer and target on a sample, {outcome}."


def _add_notes(judged: dict[str, Claim], note: str, codes: Estimate) -> None:
    if judged["K1"].verdict != HOLDS:
        for number in range(1, 8):
            judged[f"K{number}"].notes.append(
                "Neither full reading gives the paper's share of zero maps, so we have not "
                f"recovered its method. {note}"
            )
    for name in FEWER_CODES:
        judged[name].notes.append(
            f"This model uses {codes.value:.0f} codes here, and the paper's used {PAPER_CODES}."
        )


def _hypothesis(stated: Statement, results: ModelResults, sections: Sections) -> Claim:
    if not results.has("controls"):
        why = "the small tokenizers that test it were not trained in this run"
        return Claim(stated.id, stated.text, stated.paper_value, [], [], untested=why, scale="none")
    found = results.estimates("ground") | results.estimates("controls")
    claim = claims.judge(stated, Evidence({}, found))
    return replace(claim, scale=scale.of_hypotheses(sections))


def _beside(claim: Claim, own: ModelResults) -> dict[str, Any]:
    record = claim.record("", tested=True)
    kept = {key: record[key] for key in ("verdict", "measure", "our_value", "interval", "finding")}
    return kept | {"role": role(own.card.source)}


def judge(results: Results, sections: Sections) -> Judgement:
    models = sections["models"]
    others = (name for name in models.studied if results.has(f"ground/{name}"))
    own = {name: ModelResults(results, name) for name in [models.judged, *others]}
    evidence = {name: _evidence(each) for name, each in own.items()}
    control = next((name for name, each in own.items() if each.card.source == POSITIVE), "")
    words = scale.of_model(own[models.judged], sections)
    judged = {}
    for stated in STATEMENTS:
        if stated.rests_on == "other tokenizers":
            judged[stated.id] = _hypothesis(stated, own[models.judged], sections)
            continue
        each = {name: claims.judge(stated, found) for name, found in evidence.items()}
        judged[stated.id] = claim = each.pop(models.judged)
        claim.scale = words
        claim.beside = {name: _beside(other, own[name]) for name, other in each.items()}
        if control in each:
            claims.beside_control(claim, each[control])
    tables, note = {}, "The sweep over other choices was not run."
    if results.has("sweep"):
        tables["sensitivity"], note = _add_sweep(judged, results.table("sweep/readings"))
        if sections["profile"] == "smoke":
            tables["sensitivity"][list(SWEPT)] = "not tested"
    else:
        for claim in judged.values():
            claim.evidence = [file for file in claim.evidence if file != "codebooks/sweep.png"]
    _add_notes(judged, note, evidence[models.judged].ground["codes_used"])

    replicates = {name: each.arrays("ground/replicates") for name, each in own.items()}
    first = {name: next(iter(e.readings.values())) for name, e in evidence.items()}
    tables["models"] = models_table(
        {name: each.card.grid[0] * each.card.grid[1] for name, each in own.items()},
        {name: {**first[name], **evidence[name].ground} for name in own},
        replicates,
    )
    controls: dict[str, Evidence] = {
        own[n].card.source: evidence[n] for n in own if own[n].card.is_control
    }
    return Judgement(
        list(judged.values()),
        words,
        lead.found(judged, evidence[models.judged], controls, control),
        _metrics(results, evidence),
        tables,
        lead.ran(own[models.judged], evidence[models.judged], judged, sections),
    )


def _metrics(results: Results, evidence: dict[str, Evidence]) -> dict[str, Any]:
    """`codebooks` is the judged model under its first reading, and `models` has them all."""

    def values(found: claims.Estimates) -> dict[str, float]:
        return {name: each.value for name, each in found.items()}

    own = next(iter(evidence.values()))
    hypotheses = results.estimates("controls") if results.has("controls") else {}
    return {
        "iris": values(results.estimates("health")),
        "codebooks": values({**next(iter(own.readings.values())), **own.ground, **hypotheses}),
        "models": {
            name: values(results.estimates(f"ground/{name}"))
            | {reading: values(found) for reading, found in each.readings.items()}
            for name, each in evidence.items()
        },
    }
