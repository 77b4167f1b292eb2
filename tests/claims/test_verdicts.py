"""The verdict machinery, on made-up intervals."""

import numpy as np
import pytest
from scipy.stats import norm

from rlclaims.errors import UserError
from rlclaims.stats import Estimate
from rlclaims.verdicts import (
    CONTRADICTED,
    HOLDS,
    INCONCLUSIVE,
    NOT_TESTED,
    UNDEFINED,
    Claim,
    Part,
    Rule,
    look_up,
)

BEATS, LIKE = Rule(low=0, refuted_below=0.5), Rule(-0.5, 0.5, inclusive=True)


def part(value, error, rule=BEATS, **more):
    def interval(alpha):
        reach = error * norm.isf(alpha / 2)
        return Estimate(value, value - reach, value + reach)

    return Part(f"m{value}", interval, rule, **more)


def record(*parts, tested=True, **more):
    return Claim("T1", "", "", list(parts), [], **{"corrected": True} | more).record("", tested)


def verdicts(entry):
    return entry["verdict"], [each["verdict"] for each in entry["parts"]]


@pytest.mark.parametrize(
    ("rule", "low", "high", "verdict"),
    [
        (BEATS, 0.1, 0.3, HOLDS),
        (BEATS, 0, 0.4, CONTRADICTED),
        (BEATS, -1, 0.6, INCONCLUSIVE),
        (LIKE, -0.5, 0.2, HOLDS),
        (LIKE, 0.3, 3, INCONCLUSIVE),
        (LIKE, -4, -0.6, CONTRADICTED),
        (Rule(high=10, inclusive=True), 10, 10, HOLDS),
        (Rule(high=0.05), 0.05, 0.06, CONTRADICTED),
        (Rule(low=0), np.nan, np.nan, INCONCLUSIVE),
    ],
)
def test_rules_by_hand(rule, low, high, verdict):
    assert rule.judge(Estimate((low + high) / 2, low, high)) == verdict


def test_parts_that_hold_at_95_percent_hold_though_a_wider_interval_would_refute_them():
    assert verdicts(record(*[part(0.2, 0.1)] * 3)) == (HOLDS, [HOLDS] * 3)


def test_a_part_is_contradicted_only_at_the_corrected_level():
    parts = part(3, 0.1), part(0.08, 0.2)  # upper ends: 0.47 at 95%, and 0.53 at 97.5%
    entry = record(*parts)
    assert verdicts(entry) == (INCONCLUSIVE, [HOLDS, INCONCLUSIVE])
    assert "97.50%" in entry["notes"][0]
    entry = record(*parts, corrected=False)
    assert verdicts(entry) == (CONTRADICTED, [HOLDS, CONTRADICTED])
    assert (entry["measure"], entry["notes"]) == ("m0.08", [])


def test_parts_never_disagree_with_their_claim():
    random, seen = np.random.default_rng(0), set()
    for _ in range(200):
        parts = [
            part(random.normal(0.3, 0.3), random.uniform(0.05, 0.3), random.choice([BEATS, LIKE]))
            for _ in range(random.integers(1, 5))
        ]
        entry = record(*parts)
        verdict, shown = verdicts(entry)
        assert (verdict == HOLDS) == (set(shown) == {HOLDS})
        assert (verdict == CONTRADICTED) == (CONTRADICTED in shown)
        assert entry["measure"] == parts[shown.index(verdict)].measure
        seen.add(verdict)
    assert len(seen) == 3


@pytest.mark.parametrize(
    ("reason", "verdict"), [("unsettled", INCONCLUSIVE), ("untested", NOT_TESTED)]
)
def test_a_reason_overrides_the_intervals(reason, verdict):
    entry = record(part(3, 0.1), part(-3, 0.1), **{reason: "one code is used"})
    assert verdicts(entry) == (verdict, [verdict] * 2)
    assert entry["finding"] == "One code is used."
    entry = record(part(3, 0.1), part(-3, 0.1, **{reason: "one code is used"}))
    assert verdicts(entry) == (verdict, [HOLDS, verdict])
    assert entry["finding"].endswith("but one code is used.")


def test_a_run_too_small_gets_no_verdict_and_keeps_its_estimates():
    entry = record(part(3, 0.1), tested=False, scale="tiny", beside={"other": 1})
    assert verdicts(entry) == (NOT_TESTED, [NOT_TESTED])
    assert (entry["our_value"], entry["scale"], entry["beside"]) == (3, "tiny", {"other": 1})


def test_a_missing_estimate_is_an_error_and_an_undefined_one_is_inconclusive():
    def entry(name):
        return record(Part("the share", lambda alpha: look_up({"share": UNDEFINED}, name), BEATS))

    assert entry("share")["verdict"] == INCONCLUSIVE
    with pytest.raises(UserError, match="`shore`"):
        entry("shore")
