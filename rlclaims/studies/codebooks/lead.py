"""What the report opens with: what we ran, and what we found."""

from collections.abc import Mapping
from math import isnan

from rlclaims.studies.codebooks import scale
from rlclaims.studies.codebooks.claims import Evidence
from rlclaims.studies.codebooks.glossary import role
from rlclaims.studies.codebooks.statements import PAPER_CODES, PAPER_FRAMES, STATEMENTS, bars
from rlclaims.studies.codebooks.tables import ModelResults
from rlclaims.studies.record import Sections
from rlclaims.verdicts import CONTRADICTED, HOLDS, NOT_TESTED, Claim

STANDS = {HOLDS: "holds", CONTRADICTED: "is contradicted", NOT_TESTED: "gets no verdict"}


def ran(
    own: ModelResults, evidence: Evidence, claims: Mapping[str, Claim], sections: Sections
) -> str:
    frames, codes = own.json("analyze/sizes")["frames"], evidence.ground["codes_used"].value
    text = (
        f"We studied {scale.model(own, sections)}, on {frames:,} frames of "
        f"{scale.play(own, sections)} (the paper has {PAPER_FRAMES:,}). It uses {codes:,.0f} "
        f"different codes, where the paper's used {PAPER_CODES}."
    )
    if claims["K1"].verdict != HOLDS:
        text += " We could not recover the paper's exact way of locating a code in the frame."
    return text


def _thesis(claim: Claim, evidence: Evidence) -> str:
    share, (bar,) = evidence.ground["own_code_share"], bars("own_code_share")
    stands = f"The thesis {STANDS.get(claim.verdict, 'is not settled')}"
    if claim.untested or isnan(share.value):
        return f"{stands}: {claim.untested or 'too few tiles can be read from the codes'}."
    return (
        f"{stands}: of all that a frame's codes tell about a tile (grass, water, cow), the code "
        f"over that tile tells {share.value:.0%} ({100 * share.low:.0f} to {share.high:.0%}), and "
        f"our rule asks for under {bar:.0%}."
    )


def tally(claims: Mapping[str, Claim], positive: str) -> str:
    """Of the claims but the thesis, with what weakens those that hold."""
    others = [claim for name, claim in claims.items() if name != "K12"]
    held = [claim for claim in others if claim.verdict == HOLDS]
    refuted = sum(claim.verdict == CONTRADICTED for claim in others)
    text = f"Of the other {len(others)} claims we confirm {len(held)} and contradict {refuted}"
    if untested := sum(claim.verdict == NOT_TESTED for claim in others):
        text += f", with {untested} not tested"
    elsewhere = {stated.id for stated in STATEMENTS if stated.rests_on == "other tokenizers"}
    own, caveats = [claim for claim in held if claim.id not in elsewhere], []
    if small := len(held) - len(own):
        caveats.append(f"we tested {small} of the {len(held)} only on small tokenizers of our own")
    if shared := sum(c.beside.get(positive, {}).get("verdict") == HOLDS for c in own):
        rest = f"other {len(own)}" if small else len(own)
        caveats.append(f"the interpretable control passes {shared} of the {rest} too")
    return f"{text}; {', and '.join(caveats)}." if caveats else f"{text}."


def found(
    claims: Mapping[str, Claim], evidence: Evidence, controls: Mapping[str, Evidence], positive: str
) -> str:
    """`controls` are by source, and `positive` names the interpretable one, if it was run."""
    shares = {source: each.ground["own_code_share"].value for source, each in controls.items()}
    beside = [f"{v:.0%} for our {role(source)}" for source, v in shares.items() if not isnan(v)]
    compared = [f"That share is {' and '.join(beside)}."] if beside else []
    return " ".join([_thesis(claims["K12"], evidence), *compared, tally(claims, positive)])
