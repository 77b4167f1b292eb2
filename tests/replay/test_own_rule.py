"""A user's replay rule in the study."""

import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from pydantic import ValidationError

from rlclaims.envs.grid import PAPER_GRIDS
from rlclaims.errors import UserError
from rlclaims.studies.cer import dqn, learner, own_rule
from rlclaims.studies.cer.params import Experiment, Learning, TrainCer
from tests.docs import blocks
from tests.plain import replay as plain

SHORT = Experiment(grid=PAPER_GRIDS[2], epsilon_decay=0.97, episodes=120)
OURS = {"dqn": "UniformReplay", "per": "PrioritizedReplay", "cer": "ContrastiveReplay"}
EXAMPLE = blocks("docs/own-rule.md", "python")[0]
_modules = count()


def study(*algorithms):
    literal = {"seeds": 2, "algorithms": algorithms}
    return TrainCer(learning={}, readings={"literal": literal}, experiments={"exp2": SHORT})


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves a module under a new name, and returns its rule."""
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(source):
        (tmp_path / f"{(name := f'rules{next(_modules)}')}.py").write_text(source)
        return f"{name}:HighReturn"

    return write


@pytest.mark.parametrize(
    ("grid", "changes"),
    [(2, {}), (3, {"capacity": 3000}), (4, {"targets": "one_step", "warm_up": True, "updates": 2})],
)
@pytest.mark.parametrize("algorithm", OURS)
def test_our_buffers_as_rules_repeat_the_studys_runs(algorithm, grid, changes):
    experiment, learning = SHORT.model_copy(update={"grid": PAPER_GRIDS[grid]}), Learning(**changes)
    theirs = own_rule.train(experiment, f"rlclaims.replay:{OURS[algorithm]}", learning, Path(), 5)
    ours = dqn.train(experiment, algorithm, learning, 5)
    np.testing.assert_equal(theirs, {name: ours[name] for name in theirs})


def test_the_manuals_rule_starts_as_dqn_does_and_then_goes_its_own_way(write, tmp_path):
    run = own_rule.train(SHORT, write(EXAMPLE), Learning(), tmp_path, 1)
    baseline = dqn.train(SHORT, "dqn", Learning(), 1)
    assert run["returns"][0] == baseline["returns"][0]
    assert not np.array_equal(run["returns"], baseline["returns"])


def test_states_off_the_grid_get_pytorchs_update():
    agent, random = learner.learner(SHORT.grid, Learning(), 0), np.random.default_rng(0)
    model = plain.q_network(agent.net.sizes, 0, agent.net.weights)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for size in 1, 37, 300:
        batch = SimpleNamespace(
            states=random.normal(size=(size, 4)).astype(np.float32),
            actions=random.integers(4, size=size),
            targets=random.normal(size=size),
            weights=random.random(size),
        )
        optimizer.zero_grad()
        loss, expected = plain.loss_and_errors(model, *vars(batch).values())
        loss.backward()
        optimizer.step()
        errors = own_rule._learn(agent, 8, own_rule._rows(batch, 4))
        np.testing.assert_allclose(errors, expected, atol=1e-4)
    values = agent.policy.outputs.reshape(-1, agent.policy.columns)[-4:].T
    np.testing.assert_allclose(values, model(torch.tensor(agent.world.features)).data, atol=1e-4)


RETURNED = "return Batch(*map(np.concatenate, zip(good, rest)))"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("class HighReturn", "class Other", "has no `HighReturn`"),
        ("import numpy as np", "import numpie", r"No module named 'numpie' \(.*\.py, line 1\)"),
        ("def sample(", "def sample((", "SyntaxError"),
        ("def sample", "def draw", "no method `sample`"),
        ("self, capacity, seed", "self, capacity", "built with `capacity=` and `seed=`"),
        ("batch_size, epsilon=0", "batch_size", "unexpected keyword argument 'epsilon'"),
        ("targets[-1] ==", "targets[999] ==", r"IndexError.*rules\d+\.py, line 15"),
        (RETURNED, "return tuple(good)", r"no `\.states`"),
        (RETURNED, "return good._replace(targets=rest.targets)", r"\(1024,\), \(3072,\)"),
        (RETURNED, "return good._replace(actions=good.actions - 1)", "not 0 to 3"),
        (RETURNED, "return good._replace(actions=good.actions / 1)", "must be integers"),
        (RETURNED, "return good._replace(weights=good.weights * np.nan)", "NaN"),
        (RETURNED, "return good._replace(states=good.states * np.nan)", "NaN"),
    ],
)
def test_a_faulty_rule_is_refused_by_name(write, tmp_path, old, new, message):
    assert old in EXAMPLE
    rule = write(EXAMPLE.replace(old, new))
    with pytest.raises(UserError, match=f"{rule}.*{message}"):
        own_rule.try_rules(study("dqn", rule), tmp_path)


def test_a_missing_file_and_a_misspelt_algorithm_are_named(write, tmp_path):
    with pytest.raises(UserError, match=r"there is no .*absent\.py"):
        own_rule.try_rules(study("absent:Rule"), tmp_path)
    with pytest.raises(ValidationError, match="`dqm` is not one of dqn"):
        study("dqm")
    assert study("cer", "a.b:X", "a.b:Y", "c:X").rule_modules == ["a.b", "c"]
