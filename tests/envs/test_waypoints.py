import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from rlclaims.envs.grid import PAPER_GRIDS
from tests.profiles import sections


def make(number):
    return gymnasium.make(f"rlclaims.envs:Waypoints{number}-v0").unwrapped


@pytest.mark.parametrize(("number", "best"), [(1, 9.86), (2, 9.72), (3, 9.78), (4, 9.72)])
def test_the_grids_are_the_papers(number, best):
    check_env(make(number), skip_render_check=True)
    assert PAPER_GRIDS[number].best_return == pytest.approx(best)
    assert sections("cpu")["train_cer"].experiments[f"exp{number}"].grid == PAPER_GRIDS[number]


@pytest.mark.parametrize(
    ("number", "moves", "total", "arrived"),
    [
        (1, "u" * 7 + "r" * 7, 9.86, True),
        (1, "r" * 7 + "u" * 7, 0.86, True),
        (1, "dl" + "ru" * 7, 0.84, True),
        (1, "u" * 100, -1, False),
        (1, "l" * 86 + "u" * 7 + "r" * 7, 9, True),
        (2, "r" * 7 + "u" * 7, 1.86, True),
        (2, "r" * 7 + "l" * 7 + "u" * 7 + "r" * 7, 9.72, True),
        (3, "u" * 11 + "r" * 11, 9.78, True),
        (4, "u" * 7 + "r" * 7, -1.14, True),
        (4, "ur" * 7, 0.86, True),
    ],
)
def test_routes_worked_by_hand(number, moves, total, arrived):
    env = make(number)
    env.reset()
    _, rewards, ends, timeouts, _ = zip(*(env.step("udlr".index(m)) for m in moves), strict=True)
    assert sum(rewards) == pytest.approx(total)
    assert (ends[-1], timeouts[-1]) == (arrived, not arrived)
    assert not any(ends[:-1] + timeouts[:-1])
