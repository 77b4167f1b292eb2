"""The manual's walk-through for a user's rule, through the replay stages' own code."""

import shlex
import sys
from contextlib import chdir
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.layout import INPUTS, replay_runs
from rlclaims.studies.cer import analysis, claims
from rlclaims.studies.cer.figures import EXHIBITS
from rlclaims.studies.cer.names import READINGS
from stages import train_cer, train_rules
from tests.docs import blocks
from tests.profiles import sections

RULE = "myrules:HighReturn"


def stage(params, key=None, numbers=count()):  # noqa: B008
    def fan_out(kind, function, jobs):
        paths = [Path(f"shard{next(numbers)}.npz") for _ in jobs]
        for path, job in zip(paths, jobs, strict=True):
            write_arrays(path, kind, function(*job))
        return paths

    return SimpleNamespace(params=lambda kind: params, key=key, fan_out=fan_out, log=lambda m: None)


def analysed(params):
    tables = analysis.tables(
        params, lambda name, arm: read_arrays(replay_runs(*arm.file_key(name)), "runs")
    )
    return SimpleNamespace(table=lambda name: tables[name.removeprefix("analyze_cer/")])


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    """The parameters and results with the rule, and without it."""
    words = shlex.split(blocks("docs/own-rule.md", "bash")[0].replace("\\\n", ""))
    settings = [words[i + 1] for i, word in enumerate(words) if word == "--set"]
    short = "train_cer.readings.literal.seeds=30", "train_cer.experiments.exp3.episodes=25"
    whole = sections("smoke", *settings, *short)["train_cer"]
    readings = {name: whole.readings[name] for name in ("literal", "noise_distance", "minibatches")}
    few = {"experiments": {"exp3": whole.experiments["exp3"]}, "readings": readings}
    params = whole.model_copy(update=few)
    ours = readings["literal"].model_copy(update={"algorithms": ("dqn", "per", "cer")})
    without = params.model_copy(update={"readings": readings | {"literal": ours}})
    with chdir(tmp_path_factory.mktemp("mine")), pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path])
        train_cer.main(stage(params, "exp3"))  # before the rule's file exists: it never reads it
        INPUTS.mkdir()
        (INPUTS / "myrules.py").write_text(blocks("docs/own-rule.md", "python")[0])
        train_rules.main(stage(params))
        return [(each, analysed(each)) for each in (params, without)]


def test_a_rule_is_compared_with_the_papers_algorithms_on_the_same_seeds(walked):
    results = walked[0][1]
    table = results.table("comparisons").query("algorithm == @RULE").set_index("baseline")
    final = results.table("seeds").query("reading == 'literal'")
    final = final.pivot(index="seed", columns="algorithm", values="final_return")
    assert list(table.index) == ["dqn", "per", "cer"]
    assert final.notna().sum().tolist() == [30] * 4
    np.testing.assert_allclose(table["difference"], final[RULE].mean() - final[table.index].mean())
    assert (table["difference_low"] < table["difference_high"]).all()


def test_a_rule_changes_no_verdict(walked):
    first, second = (
        [repr(claim.record("", True)) for claim in claims.judge(results, params)]
        + [claims.summary(results, params)]
        for params, results in walked
    )
    assert first == second
    assert "'verdict': 'contradicted'" in first[2]
    assert claims.metrics(walked[0][1])["exp3"][RULE].keys() == {"final_return", "optimal"}


def test_every_exhibit_draws_and_those_of_the_algorithms_show_the_rule(walked):
    drawn = {exhibit.name: exhibit.draw(walked[0][1])[1] for exhibit in EXHIBITS}
    for name in "figure3", "differences", "summary", "optimal", "final_returns", "seeds":
        assert RULE in drawn[f"cer/{name}"]["algorithm"].to_numpy()
    assert len({exhibit.title for exhibit in EXHIBITS}) == len(EXHIBITS)


def test_every_shipped_reading_is_described():
    assert set(sections("paper")["train_cer"].readings) == set(READINGS)
