"""The codebook verdicts, from made-up estimates."""

from math import nan

import pytest

from rlclaims.errors import UserError
from rlclaims.stats import Estimate
from rlclaims.studies.codebooks import claims, lead
from rlclaims.studies.codebooks.statements import STATEMENTS

STATED = {stated.id: stated for stated in STATEMENTS}
AS_THE_PAPER_SAYS = {
    "zero_share": 0.9, "codes_with_maps": 0.93, "map_correlation_gap": 0.3,
    "map_correlation_trend": 0.4, "median_excess": 0.01, "consistent_codes": 4,
    "clustered_codes": 3, "top_share": 0.011, "top_ten_over_median": 4, "top_rate": 0.18,
    "pair1_excess": 0.1, "pair2_excess": 0.1, "pair1_coverage": 0.001, "pair2_coverage": 0.001,
    "coverage": 0.05, "local_macro_f1_gain": 0.1, "aligned_macro_f1_gain": 0.1,
    "aligned_unseen_f1_gain": 0.02, "shared_classes": 0.9, "own_code_share": 0.2,
    "codes_used": 477, "psnr": 27,
    **{f"{c}_{m}": 0.9 for c in claims.K10_CONCEPTS for m in ("precision", "gain", "reach")},
    **{needs.support: 100 for stated in STATEMENTS for needs in stated.needs},
}  # fmt: skip


def estimates(**changes):
    values = AS_THE_PAPER_SAYS | {f"thinned_{k}": v for k, v in AS_THE_PAPER_SAYS.items()} | changes
    return {
        name: Estimate(*v) if isinstance(v, tuple) else Estimate(v, 0.98 * v, 1.02 * v)
        for name, v in values.items()
    }


def judge(name, encoder=None, **changes):
    found = estimates(**changes)
    readings = {"decoder_input": found, "encoder": estimates(**encoder) if encoder else found}
    return claims.judge(STATED[name], claims.Evidence(readings, found))


@pytest.mark.parametrize("name", STATED)
def test_the_papers_own_numbers_hold_and_undefined_ones_settle_nothing(name):
    assert judge(name).verdict == "holds"
    assert judge(name).finding.endswith("as the claim needs.")
    undefined = judge(name, **{needs.name: nan for needs in STATED[name].needs})
    assert undefined.verdict == "inconclusive"
    assert "nan" not in undefined.finding


@pytest.mark.parametrize("name", STATED)
def test_fewer_than_ten_episodes_settle_nothing(name):
    few = {f"{p}{needs.support}": 9 for needs in STATED[name].needs for p in ("", "thinned_")}
    assert judge(name, **few).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("K2", {"map_correlation_trend": (-0.2, -0.3, -0.1)}),
        ("K3", {"consistent_codes": 30}),
        ("K4", {"clustered_codes": 9}),
        ("K5", {"top_share": 0.04, "thinned_top_share": 0.04}),
        ("K6", {"top_rate": 0.8, "thinned_top_rate": 0.5}),
        ("K7", {"coverage": 0.9, "thinned_coverage": 0.3}),
        ("K8", {"local_macro_f1_gain": 0.01}),
        ("K9", {"aligned_macro_f1_gain": 0.01}),
        ("K10", {"water_precision": 0.5, "water_reach": 0.6}),
        ("K11", {"shared_classes": 0.2}),
        ("K12", {"own_code_share": 0.7}),
    ],
)
def test_each_claim_can_be_contradicted(name, changes):
    claim = judge(name, **changes)
    assert claim.verdict == "contradicted"
    assert "where the claim needs" in claim.finding


def test_readings_that_disagree_give_no_verdict_and_the_finding_gives_both():
    claim = judge("K3", encoder={"consistent_codes": 30})
    assert (claim.verdict, set(claim.part_verdicts)) == ("inconclusive", {"inconclusive"})
    assert "(holds at the decoder's input, contradicted in the encoder)" in claim.finding
    assert "number 4;" in claim.finding
    assert "number 30;" in claim.finding
    thinned = judge("K6", top_rate=0.8)
    assert thinned.verdict == "inconclusive"
    assert "holds in the encoder when thinned" in thinned.finding


def test_k1_holds_by_one_whole_reading_and_is_never_contradicted():
    claim = judge("K1", encoder={"zero_share": 0.01})
    assert (claim.verdict, claim.part_verdicts) == ("holds", ["holds"] * 2)
    claim = judge("K1", encoder={"zero_share": 0.01}, codes_with_maps=0.5)
    assert (claim.verdict, set(claim.part_verdicts)) == ("inconclusive", {"inconclusive"})
    assert "we have not recovered its method" in claim.finding


def test_k10_is_not_refuted_by_candidates_while_another_code_reaches_the_bar():
    claim = judge("K10", inventory_precision=0.5, inventory_reach=0.97)
    assert claim.verdict == "inconclusive"
    assert "another code's interval reaches the bar" in claim.finding


@pytest.mark.parametrize("changes", [{"codes_used": 99}, {"psnr": 19.9}])
def test_an_unhealthy_model_gets_estimates_and_no_verdicts(changes):
    verdicts = {name: judge(name, **changes).verdict for name in STATED}
    assert verdicts == dict.fromkeys(STATED, "not tested") | {"K8": "holds", "K9": "holds"}
    assert judge("K12", **changes).record("", True)["our_value"] == 0.2


def test_a_verdict_that_the_interpretable_control_shares_is_called_no_evidence():
    claim = judge("K11")
    claims.beside_control(claim, judge("K11", shared_classes=0.2))
    assert "interpretable" not in claim.finding
    claims.beside_control(claim, judge("K11"))
    assert claim.finding.endswith("same verdict, so this is no evidence for the paper's thesis.")


def test_a_missing_estimate_is_an_error():
    found = estimates()
    del found["own_code_share"]
    with pytest.raises(UserError, match="`own_code_share`"):
        claims.judge(STATED["K12"], claims.Evidence({}, found))


def test_the_lead_counts_the_control_against_only_the_claims_that_it_was_tried_on():
    judged = {name: judge(name) for name in ("K3", "K4", "K8", "K12")}
    judged["K5"] = judge("K5", top_share=0.5, thinned_top_share=0.5)
    judged["K3"].beside = {"patches": {"verdict": "holds"}}
    assert lead.tally(judged, "patches") == (
        "Of the other 4 claims we confirm 3 and contradict 1; we tested 1 of the 3 only on small "
        "tokenizers of our own, and the interpretable control passes 1 of the other 2 too."
    )
