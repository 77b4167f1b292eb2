"""Which stages the two DVCs of a run take, and when."""

import random

import pytest

from rlclaims.pipeline import plan
from tests.imports import ROOT


@pytest.fixture
def needed(monkeypatch):
    monkeypatch.chdir(ROOT)
    return plan.needed_for


def test_a_stage_is_sent_as_soon_as_its_inputs_are_made(needed):
    wanted = needed(["health", "controls", "train_cer@exp1"])
    assert list(plan.turns(wanted, {"train_cer", "train_controls", "health"})) == [
        (["train_cer@exp1"], ["train_iris", "collect"]),
        (["train_controls"], ["resample"]),
        (["health"], []),  # `controls` would have to wait for `train_controls`
    ]


@pytest.mark.parametrize("seed", range(8))
def test_no_stage_starts_before_its_inputs_are_sure_to_be_there(needed, seed):
    stages = {stage.label: stage for stage in needed([])}
    names = sorted({stage.name for stage in stages.values()})
    independent, sent, done = random.Random(seed).sample(names, 1 + 2 * seed), [], []

    def inputs(label):
        return {name for name, other in stages.items() if other.feeds(stages[label])}

    for there, here in plan.turns(list(stages.values()), independent):
        for label in there:
            assert inputs(label) <= {*done, *sent}
            sent.append(label)
        for label in here:
            assert inputs(label) <= set(done)
            done.append(label)
    assert {stages[label].name for label in sent} <= set(independent)
    assert len({*sent, *done}) == len(sent) + len(done) > 0
