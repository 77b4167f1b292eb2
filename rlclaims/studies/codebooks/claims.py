"""From one model's estimates to its verdicts on K1 to K12, each with its finding."""

from collections.abc import Mapping
from dataclasses import replace
from math import isnan
from string import Formatter
from typing import NamedTuple

from rlclaims.stats import Estimate
from rlclaims.studies.codebooks.model_params import DECODER_INPUT, ENCODER
from rlclaims.studies.codebooks.statements import Needs, Statement
from rlclaims.studies.codebooks.thresholds import (
    FEWEST_EPISODES,
    HEALTHY_CODES,
    HEALTHY_PSNR,
    K10_CONCEPTS,
    PRECISE,
)
from rlclaims.verdicts import (
    ALPHA,
    CONTRADICTED,
    HOLDS,
    INCONCLUSIVE,
    Claim,
    Part,
    Rule,
    look_up,
    sentence,
)

Estimates = Mapping[str, Estimate]
WHERE = {DECODER_INPUT: "at the decoder's input", ENCODER: "in the encoder"}
THINNED = "thinned_"
UNRECOVERED = "no reading gives the paper's figures, so we have not recovered its method"


class Evidence(NamedTuple):
    readings: Mapping[str, Estimates]  # the analysis's, under each
    ground: Estimates


class _Number(float):
    def __format__(self, spec: str) -> str:
        return "undefined" if isnan(self) else super().__format__(spec)


def said(clause: str, found: Estimates) -> str:
    names = (name for _, name, *_ in Formatter().parse(clause) if name)
    return clause.format_map({name: _Number(look_up(found, name).value) for name in names})


def _part(needs: Needs, found: Estimates, where: str = "") -> Part:
    estimate, episodes = look_up(found, needs.name), look_up(found, needs.support).value
    few = not isnan(estimate.value) and not episodes >= FEWEST_EPISODES
    return Part(
        f"{needs.measure} {where}".strip(),
        lambda alpha: estimate,
        needs.rule,
        unsettled=f"it rests on fewer than {FEWEST_EPISODES} episodes" * few,
    )


def _claim(stated: Statement, parts: list[Part], unsettled: str = "") -> Claim:
    return Claim(
        stated.id, stated.text, stated.paper_value, parts, stated.evidence, unsettled=unsettled
    )


def plain(stated: Statement, found: Estimates, where: str = "") -> Claim:
    """By its rule alone, from one set of estimates."""
    return _claim(stated, [_part(needs, found, where) for needs in stated.needs])


def _why(claim: Claim) -> str:
    if claim.untested or claim.unsettled:
        return f"but {claim.untested or claim.unsettled}"
    if claim.verdict == HOLDS:
        return "as the claim needs"
    part = claim.parts[claim.part_verdicts.index(claim.verdict)]
    found = part.interval(ALPHA)
    if claim.verdict == CONTRADICTED:
        return f"where the claim needs {part.measure} to be {part.rule.needs}"
    if isnan(found.value):
        return f"but {part.measure} is undefined"
    if part.unsettled:
        return f"but for {part.measure} {part.unsettled}"
    return (
        f"but {part.measure} may be from {found.low:.3g} to {found.high:.3g}, and the claim needs "
        f"{part.rule.needs}"
    )


def _recovered(stated: Statement, evidence: Evidence) -> Claim:
    """K1 is about the method: one reading that gives it is enough, and none refutes it."""
    each = [plain(stated, found, WHERE[name]) for name, found in evidence.readings.items()]
    unsettled = _claim(stated, [part for claim in each for part in claim.parts], UNRECOVERED)
    return next((claim for claim in each if claim.verdict == HOLDS), unsettled)


def _agreed(stated: Statement, evidence: Evidence) -> Claim:
    """A verdict only if every reading gives it, thinned too where the number of maps matters."""
    variants = {WHERE[name]: found for name, found in evidence.readings.items()}
    if stated.rests_on == "counted maps":
        variants |= {
            f"{where} when thinned": {
                k.removeprefix(THINNED): v for k, v in found.items() if k.startswith(THINNED)
            }
            for where, found in variants.items()
        }
    each = {where: plain(stated, found, where) for where, found in variants.items()}
    disagree = len({claim.verdict for claim in each.values()}) > 1
    verdicts = ", ".join(f"{claim.verdict} {where}" for where, claim in each.items())
    parts = [part for claim in each.values() for part in claim.parts]
    return _claim(stated, parts, f"the readings disagree ({verdicts})" * disagree)


def _captured(stated: Statement, found: Estimates) -> Claim:
    """K10 says that some code does, so a candidate can show it, and only all codes refute it."""
    parts = []
    for concept in K10_CONCEPTS:
        own = [_part(needs, found) for needs in stated.needs if needs.name.startswith(concept)]
        measure = f"the highest precision of any code for {concept}"
        reach = _part(Needs(f"{concept}_reach", measure, Rule(low=PRECISE)), found)
        if reach.verdict() == CONTRADICTED:
            own = [reach]
        note = "the candidates fall short while another code's interval reaches the bar"
        failed = (part is not reach and part.verdict() == CONTRADICTED for part in own)
        parts += [replace(p, unsettled=note) if f else p for p, f in zip(own, failed, strict=True)]
    return _claim(stated, parts)


def unhealthy(ground: Estimates) -> str:
    """Why a model gets no verdicts, if it gets none."""
    codes, psnr = (look_up(ground, name).value for name in ("codes_used", "psnr"))
    if codes >= HEALTHY_CODES and psnr >= HEALTHY_PSNR:
        return ""
    return (
        f"the model is unhealthy, with {codes:.0f} codes in use and {psnr:.1f} dB where a verdict "
        f"needs {HEALTHY_CODES} and {HEALTHY_PSNR}"
    )


def judge(stated: Statement, evidence: Evidence) -> Claim:
    """For K8 and K9, `evidence.ground` must also hold the estimates of their own tokenizers."""
    if stated.rests_on in ("maps", "counted maps"):
        claim = (_recovered if stated.id == "K1" else _agreed)(stated, evidence)
        each = evidence.readings.items()
        found = "; ".join(f"{WHERE[name]} {said(stated.found, own)}" for name, own in each)
        found += ";" if len(each) > 1 else ","
    else:
        claim = (_captured if stated.id == "K10" else plain)(stated, evidence.ground)
        found = f"{said(stated.found, evidence.ground)},"
    if stated.rests_on != "other tokenizers":
        claim.untested = unhealthy(evidence.ground)
    claim.finding = sentence(f"{found} {_why(claim)}")
    return claim


def beside_control(claim: Claim, control: Claim) -> None:
    """Say so where a tokenizer that is interpretable by construction gets the same verdict."""
    if claim.verdict == control.verdict and claim.verdict in (HOLDS, CONTRADICTED, INCONCLUSIVE):
        side = {HOLDS: ", so this is no evidence for the paper's thesis"}
        side[CONTRADICTED] = ", so this does not set the two apart"
        # K10 is the one claim that speaks for interpretability.
        moral = "" if (claim.id, claim.verdict) == ("K10", HOLDS) else side.get(claim.verdict, "")
        same = "an interpretable tokenizer gets the same verdict"
        claim.finding = sentence(f"{claim.finding.removesuffix('.')}; {same}{moral}")
