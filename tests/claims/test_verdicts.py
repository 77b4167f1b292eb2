"""The verdict machinery, on made-up data."""

import numpy as np
import pandas as pd
import pytest

from rlclaims import stats
from rlclaims.claims import scale
from rlclaims.errors import UserError
from rlclaims.stats import Estimate
from rlclaims.studies.cer import claims as cer
from rlclaims.studies.cer.params import ALGORITHMS
from rlclaims.studies.codebooks import claims as codebooks
from rlclaims.verdicts import (
    CONTRADICTED,
    HOLDS,
    INCONCLUSIVE,
    NOT_TESTED,
    UNDEFINED,
    Claim,
    Part,
    Rule,
    combine,
    look_up,
)
from tests.profiles import sections


def seeds(rng, gain):
    """All-or-nothing runs, as in the real grids. CER succeeds more often by `gain`."""
    tables = []
    for experiment in "exp1", "exp2", "exp3", "exp4":
        for algorithm in ALGORITHMS:
            won = rng.random(100) < 0.5 + gain * (algorithm == "cer")
            values = dict.fromkeys(
                ["final_return", "area", "gap_before", "gap_after", "probes_held"], 10.0 * won
            )
            keys = {
                "reading": "literal",
                "experiment": experiment,
                "algorithm": algorithm,
                "seed": range(100),
            }
            tables.append(
                pd.DataFrame(keys | values | {"optimal": won, "first_separated": 99 * ~won})
            )
    return pd.concat(tables, ignore_index=True)


@pytest.mark.parametrize(("gain", "verdict"), [(0.5, HOLDS), (-0.4, CONTRADICTED)])
def test_a_true_effect_holds_and_a_reversed_one_is_contradicted(gain, verdict):
    found = {claim.id: claim.verdict for claim in cer.claims(seeds(np.random.default_rng(0), gain))}
    assert (found["R1"], found["R3"]) == (verdict, verdict)
    assert found["R6"] == found["R7"] == NOT_TESTED


def test_no_effect_is_called_a_difference_no_more_often_than_the_level(monkeypatch):
    monkeypatch.setattr(stats, "DRAWS", 1000)
    runs = 10 * np.random.default_rng(1).integers(2, size=(1000, 2, 100))
    called = [cer.BEATS.judge(stats.bootstrap(a - b)) == HOLDS for a, b in runs]
    assert 0.005 < np.mean(called) < 0.04  # one side of a 95% interval is 2.5%


@pytest.mark.parametrize(
    ("rule", "low", "high", "verdict"),
    [
        (cer.BEATS, 0.1, 0.3, HOLDS),
        (cer.BEATS, 0, 0.4, CONTRADICTED),
        (cer.BEATS, -1, 0.6, INCONCLUSIVE),
        (cer.LIKE, -2, 1, HOLDS),
        (cer.LIKE, 1, 3, INCONCLUSIVE),
        (cer.LIKE, -4, -2.1, CONTRADICTED),
        (Rule(high=10, inclusive=True), 10, 10, HOLDS),
        (Rule(high=0.05), 0.05, 0.06, CONTRADICTED),
        (Rule(low=0), np.nan, np.nan, INCONCLUSIVE),
    ],
)
def test_rules_by_hand(rule, low, high, verdict):
    assert rule.judge(Estimate((low + high) / 2, low, high)) == verdict


@pytest.mark.parametrize(
    ("p_values", "verdict"),
    [
        ([0.01, 0.02, 0.04], HOLDS),
        ([0.02, 0.02, 0.02], INCONCLUSIVE),
        ([0.01, 0.03, 0.03], INCONCLUSIVE),
    ],
)
def test_holms_steps_by_hand(p_values, verdict):
    parts = [Part("", lambda alpha, p=p: Estimate(1, alpha - p, 2), Rule(low=0)) for p in p_values]
    assert combine(parts, holm=True) == verdict
    assert combine(parts, holm=False) == HOLDS


def test_k1_is_inconclusive_if_no_reading_recovers_it_and_the_rest_say_so():
    names = [each.name for stated in codebooks.STATEMENTS for each in stated.needs]
    found = dict.fromkeys(
        [*names, "median_box_excess", "box_consistent_codes"], stats.estimate([np.nan])
    )
    found |= {"zero_share": Estimate(0.1, 0.09, 0.11), "coverage": Estimate(0.5, 0.4, 0.6)}
    readings = pd.DataFrame([{"reading": "default"} | dict.fromkeys(codebooks.SWEPT, CONTRADICTED)])
    claims = {claim.id: claim for claim in codebooks.claims(found, readings, ["psnr"])}
    assert (claims["K1"].verdict, claims["K7"].verdict) == (INCONCLUSIVE, CONTRADICTED)
    assert "not recovered its method" in claims["K7"].notes[0]
    assert "unhealthy" in claims["K11"].notes[-1]
    assert not any(
        "unhealthy" in note for note in claims["K8"].notes
    )  # it has tokenizers of its own


def test_the_scale_follows_the_parameters_and_not_the_profiles_name():
    def scales(*settings):
        found, source = sections("paper", *settings), {"name": None, "published_architecture": True}
        study = [found[name] for name in ("train_iris", "collect", "embed")]
        return scale.codebook_scale("paper", source, *study), scale.cer_scale(found["train_cer"])

    assert scales() == ("at the paper's scale", "at the paper's scale, verdicts on 400 seeds")
    reduced = scales("train_iris.epochs=100", "train_cer.learning.batch=64")
    assert reduced == (
        "in our reduced model",
        "at a reduced or changed scale, verdicts on 400 seeds",
    )


def test_the_readings_under_which_cer_wins_come_from_the_table():
    rows = [
        ("literal", "exp1", 1, 2),
        ("a", "exp1", 1, 2),
        ("a", "exp2", -1, 2),
        ("b", "exp2", -2, -1),
    ]
    table = pd.DataFrame(
        rows, columns=["reading", "experiment", "difference_low", "difference_high"]
    )
    (note,) = cer.other_readings(table.assign(baseline="dqn", exploratory=False))
    assert "beats DQN under a (exp1); it loses under b (exp2). These are 3 intervals" in note


def test_a_missing_estimate_is_an_error_and_an_undefined_one_is_inconclusive():
    def claim(name):
        part = Part("the share", lambda alpha: look_up({"share": UNDEFINED}, name), Rule(low=0))
        return Claim("T1", "", "", [part], [])

    assert claim("share").verdict == INCONCLUSIVE
    with pytest.raises(UserError, match="`shore`"):
        claim("shore")


def test_runs_that_were_left_out_give_no_verdict():
    table = seeds(np.random.default_rng(0), 0.5).query("algorithm != 'per'")
    entry = cer.claims(table)[0].record("", "", tested=True)
    assert [part["verdict"] for part in entry["parts"]] == [HOLDS, NOT_TESTED, HOLDS]
    assert entry["verdict"] == NOT_TESTED
    assert "leave out" in entry["finding"]
