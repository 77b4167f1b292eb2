"""R1 to R7, on made-up runs that are all or nothing, as the real ones are."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from rlclaims.studies.cer import analysis, claims, luck, notes, scale
from rlclaims.studies.cer.params import ALGORITHMS, PAPER_EXPERIMENTS, TrainCer
from rlclaims.studies.cer.parts import Seeds
from rlclaims.studies.cer.thresholds import BEATS
from rlclaims.verdicts import CONTRADICTED, HOLDS, INCONCLUSIVE, NOT_TESTED, Claim

PAIR = ["dqn", "cer"]


def study(seeds=400, learning=None, experiments=None, **readings):
    usual = {
        "literal": {"algorithms": ALGORITHMS},
        "noise_distance": {"algorithms": PAIR, "changes": {"moves": "noise"}},
        "td": {"algorithms": PAIR, "changes": {"targets": "one_step"}},
    }
    return TrainCer(
        learning=learning or {},
        experiments=PAPER_EXPERIMENTS | (experiments or {}),
        readings={
            name: {"seeds": seeds} | usual.get(name, {}) | readings.get(name, {})
            for name in usual | readings
            if readings.get(name, {}) is not None
        },
    )


def made_up(params, gain=0.0, shift=None, seed=0):
    """CER succeeds more often by `gain`. Or it gets the others' very luck, plus `shift`."""
    random, tables = np.random.default_rng(seed), []
    for arm, experiment in product(params.arms, params.experiments):
        cer, count = arm.algorithm == "cer", len(arm.seeds)
        draws = (random if shift is None else np.random.default_rng(0)).random(count)
        won = draws < 0.5 + gain * cer
        value = 10.0 * won + cer * (shift or 0) + random.normal(0, 0.05, count)
        keys = {"reading": arm.reading, "experiment": experiment, "algorithm": arm.algorithm}
        values = dict.fromkeys(["final_return", "area", "gap_before"], value)
        probes = {"gap_after": 0.0, "probes_held": 0.9, "first_separated": 5000 - 400 * value}
        tables.append(pd.DataFrame(keys | {"seed": arm.seeds, "optimal": won} | values | probes))
    seeds = pd.concat(tables, ignore_index=True)
    found = {"seeds": seeds, "probes": seeds, "comparisons": analysis.comparisons(seeds, params)}
    return SimpleNamespace(table=lambda name: found[name.removeprefix("analyze_cer/")])


def judged(params, **how):
    found = claims.judge(made_up(params, **how), params)
    return {claim.id: claim.record("", tested=True) for claim in found}


@pytest.mark.parametrize(
    ("gain", "verdict", "words"),
    [(0.49, HOLDS, "CER is ahead of DQN by"), (-0.3, CONTRADICTED, "DQN is ahead of CER by")],
)
def test_a_true_effect_holds_and_a_reversed_one_is_contradicted(gain, verdict, words):
    found = judged(study(), gain=gain)
    for id_ in "R1", "R3", "R5", "R6", "R7":
        assert found[id_]["verdict"] == verdict, id_
        assert words in found[id_]["finding"]
    assert found["R7"]["our_value"] == pytest.approx(10 * gain, abs=0.5)


def test_equal_algorithms_are_told_apart_no_more_often_than_the_level_allows():
    """R1's three parts, for a CER that is equal to the others, or better by just the margin."""
    random, verdicts = np.random.default_rng(0), {0: [], 0.05: []}
    keys = pd.DataFrame(product(ALGORITHMS, range(40)), columns=["algorithm", "seed"])
    keys = keys.assign(reading="literal", experiment="exp1", area=0.0)
    for gain, _ in product(verdicts, range(300)):
        won = random.random(len(keys)) < 0.6 + gain * (keys["algorithm"] == "cer")
        seeds = Seeds(keys.assign(final_return=10.0 * won))
        parts = [seeds.versus(["exp1"], "cer", other, BEATS) for other in ALGORITHMS[:3]]
        verdicts[gain].append(Claim("R1", "", "", parts, [], corrected=True).verdict)
    assert verdicts[0].count(HOLDS) <= 0.025 * 300
    assert 0 < verdicts[0.05].count(CONTRADICTED) <= 0.05 * 300


def test_under_30_seeds_there_are_estimates_and_no_verdicts():
    few, enough = (judged(study(seeds), gain=-0.45) for seeds in (29, 30))
    assert {entry["verdict"] for entry in few.values()} == {NOT_TESTED}
    assert enough["R1"]["verdict"] == CONTRADICTED
    assert few["R1"]["our_value"] < few["R1"]["interval"][1] < 0
    assert "takes 30 seeds and there are 29" in few["R1"]["finding"]


def test_each_claim_has_the_seeds_and_the_scale_of_its_own_runs():
    third = PAPER_EXPERIMENTS["exp3"].model_copy(update={"episodes": 99})
    found = judged(study(40, experiments={"exp3": third}, noise_distance={"seeds": 2}, td=None))
    assert found["R1"]["scale"] == "at the paper's scale, on 40 seeds"
    assert found["R3"]["scale"] == "at a reduced or changed scale, on 40 seeds"
    assert found["R6"]["scale"] == "at a reduced or changed scale, on 2 seeds"
    assert (found["R7"]["scale"], found["R7"]["verdict"]) == ("not run", NOT_TESTED)
    assert scale.scale(study(td={"seeds": 50})) == (
        "at the paper's scale, on 400 seeds (50 to 400 in other readings)"
    )
    assert scale.scale(study(learning={"batch": 64})).startswith("at a reduced")
    assert scale.scale(study(9)).startswith("at a reduced")


def test_a_reading_that_is_not_what_its_name_says_tests_nothing():
    entry = judged(study(40, td={"changes": {"leak": 0.1}}), gain=0.4)["R7"]
    assert entry["verdict"] == NOT_TESTED
    assert "targets: one_step" in entry["finding"]


def test_runs_that_were_left_out_give_no_verdict():
    entry = judged(study(literal={"algorithms": ["dqn", "cer_nocontrast", "cer"]}), gain=0.4)["R1"]
    assert [part["verdict"] for part in entry["parts"]] == [HOLDS, NOT_TESTED, HOLDS]
    assert entry["verdict"] == NOT_TESTED
    assert "leave out" in entry["finding"]


def test_episodes_have_a_margin_of_their_own():
    params = study(40)
    results = made_up(params, shift=0)
    table = results.table("probes")
    for spread, verdict in (100, CONTRADICTED), (3000, INCONCLUSIVE):  # beside 250 episodes
        table["first_separated"] = (
            spread * (table["algorithm"] == "cer") * (table["seed"] % 2 - 0.5)
        )
        assert claims.judge(results, params)[4].part_verdicts[1] == verdict


def test_a_verdict_that_the_wider_margin_would_change_says_so():
    found = judged(study(40), shift=-0.75)
    assert found["R6"]["verdict"] == CONTRADICTED
    assert "the verdict would be “holds”" in found["R6"]["notes"][-1]
    assert "PER is ahead of CER by 0.7" in found["R4"]["finding"]
    assert "the verdict would be the same" in found["R4"]["notes"][-1]


def test_other_readings_share_one_correction_and_exploratory_ones_stand_apart():
    changed = {"algorithms": PAIR, "changes": {"leak": 0.1}}
    params = study(40, a=changed, b=changed, c=changed | {"exploratory": True})
    table = made_up(params).table("comparisons").set_index("reading")
    widening = (table["corrected_high"] - table["difference"]) / (
        table["difference_high"] - table["difference"]
    )
    expected = {"literal": 1, "td": 1, "a": 2.890 / 2.023, "c": 2.619 / 2.023}  # t at 5%/8, 5%/4
    assert widening.groupby("reading").mean()[[*expected]].to_dict() == pytest.approx(
        expected, 2e-3
    )
    other, exploratory = judged(params, shift=1.0)["R1"]["notes"]
    assert "Of 2 other readings of the paper, CER is ahead of DQN with a (by " in other
    assert "with c (by " in exploratory


def test_the_chance_of_an_ordering_is_the_binomials():
    from scipy.stats import binom

    cer = np.where(np.arange(100) < 60, 1.0, -1.0)
    seeds = pd.concat(
        pd.DataFrame({"seed": range(100), "final_return": final, "algorithm": name})
        for name, final in [("cer", cer), ("dqn", 0.0), ("per", -9.0)]
    ).assign(reading="literal", experiment="exp1")
    table = luck.orderings(seeds)
    for rows in table[table["second"] == "dqn"], table[table["relation"] == luck.ALL]:
        assert rows["seeds"].iloc[[0, -1]].tolist() == [10, 2000]
        expected = binom.sf(rows["seeds"] // 2, rows["seeds"], 0.6)
        np.testing.assert_allclose(rows["chance"], expected, atol=0.025)
    needed = luck.seeds_needed(seeds).iloc[0]
    assert needed["needed"] == pytest.approx((2.8 * cer.std(ddof=1) / 0.2) ** 2, abs=3)
    assert needed["needed_low"] < needed["needed"] < needed["needed_high"]


def test_the_cost_counts_shared_runs_once_and_sees_a_huge_network():
    seconds, disk, memory = scale.cost(study())
    shared = scale.cost(study(more={"algorithms": ["dqn"], "changes": {"psi": 1}}))
    assert (shared[0], shared[1] > disk) == (seconds, True)
    assert memory < 2e9 < 1e11 < scale.cost(study(learning={"hidden": [65536, 65536]}))[2]


@pytest.mark.parametrize(("dqn", "said"), [(-1.5, True), (5.0, False)])
def test_a_lead_between_two_failures_is_called_that(dqn, said):
    runs = [
        ("td", f"exp{n}", algorithm, 0, dqn + lead)
        for n in "1234"
        for algorithm, lead in (("dqn", 0), ("cer", 0.25))
    ]
    table = pd.DataFrame(
        runs, columns=["reading", "experiment", "algorithm", "seed", "final_return"]
    )
    assert ("returns of −1.25 and −1.50" in "".join(notes.td_unlearnt(Seeds(table)))) is said
