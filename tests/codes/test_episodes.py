import numpy as np
import pytest

from rlclaims.artifacts.arrays import read_arrays
from rlclaims.errors import UserError
from rlclaims.iris.play import Blind
from rlclaims.studies.codebooks import episodes, shipped
from tests.profiles import sections

COLLECT = sections("cpu")["collect"]


def test_a_script_plays_the_same_episodes_again_and_notices_other_frames():
    params = COLLECT.model_copy(update={"max_steps": 25, "seed": 5})
    played = episodes.play_held_out(Blind(np.ones(17)), range(3), params)
    script = episodes.script_of(played, params)
    np.testing.assert_equal(episodes.replay(script, range(1, 3), params), played[1:])
    script["actions"][30] = 1 + script["actions"][30] % 4
    with pytest.raises(UserError, match="other frames here"):
        episodes.replay(script, range(1, 3), params)


def test_the_published_episodes_replay_to_their_ends():
    script = read_arrays(shipped.shipped("episodes.npz"), "script")
    assert len(script["lengths"]) == shipped.EPISODES
    numbers = range(shipped.EPISODES)[-2:]
    shard = episodes.joined(episodes.replay(script, numbers, COLLECT))
    assert np.bincount(shard["episode"])[-2:].tolist() == script["lengths"][-2:].tolist()
    assert shard["terminated"].sum() == 2


@pytest.mark.parametrize(("setting", "message"), [("episodes=715", "714"), ("seed=1", "seed 0")])
def test_the_published_episodes_cannot_be_other_ones(setting, message):
    with pytest.raises(UserError, match=message):
        sections("cpu", "collect.published=true", f"collect.{setting}")
