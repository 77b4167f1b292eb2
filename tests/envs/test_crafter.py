import json
import os
import subprocess
import sys

import crafter
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rlclaims.envs.crafter import Crafter, _World
from rlclaims.envs.pool import EnvPool
from rlclaims.envs.screen import ACHIEVEMENTS, ITEMS, TILES
from rlclaims.iris.play import Blind, play
from rlclaims.stats import crafter_score
from tests.imports import ROOT

HUMANS = ROOT.parent / "shared/crafter/human_episodes.json"
REPLAY = """
import hashlib, numpy as np
from rlclaims.envs.crafter import Crafter
env, digest = Crafter(), hashlib.sha256()
for seed in range(5):
    env.reset(seed=seed)
    for action in np.random.default_rng(seed).integers(17, size=400):
        digest.update(env.step(action)[0].tobytes())
print(digest.hexdigest())
"""


def test_it_passes_gymnasiums_checker():
    check_env(gymnasium.make("rlclaims.envs:Crafter-v0").unwrapped)


def test_episodes_repeat_across_processes():
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", REPLAY],
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONHASHSEED": n},
        )
        for n in "12"
    ]
    first, second = (run.communicate()[0].strip() for run in runs)
    assert len(first) == 64
    assert first == second


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_frames_rewards_and_tiles_are_the_stock_games(seed):
    ours = Crafter()
    frame, info = ours.reset(seed=seed)
    stock = crafter.Env(seed=ours._game._seed)
    stock._world.__class__ = _World  # only the order of despawning is ours
    assert np.array_equal(frame, stock.reset())
    assert TILES[info["tiles"][3, 4]] == "player"
    for action in np.random.default_rng(seed).integers(17, size=1000):
        frame, reward, died, timed_out, info = ours.step(action)
        ours.render()  # must not disturb the night's noise
        expected, expected_reward, done, known = stock.step(action)
        x, y = known["player_pos"]
        assert np.array_equal(frame, expected)
        assert np.array_equal(
            info["tiles"], np.pad(known["semantic"], 4)[x : x + 9, y + 1 : y + 8].T
        )
        assert dict(zip(ITEMS, info["inventory"], strict=True)) == known["inventory"]
        assert (reward, died, timed_out) == (expected_reward, done, False)
        if done:
            break
    assert died


def test_worlds_their_creatures_and_their_generators_are_the_stock_games():
    def state(world):
        creatures = [(type(c).__name__, c.pos.tolist()) for c in world.objects]
        return world._mat_map.tolist(), creatures, world.random.uniform()

    ours, materials, kinds = Crafter(), set(), set()
    for seed in range(30):
        ours.reset(seed=seed)
        stock = crafter.Env(seed=ours._game._seed)
        stock.reset()
        ground, creatures, _ = expected = state(stock._world)
        assert state(ours._game._world) == expected
        materials |= {stock._world._mat_names[m] for m in np.unique(ground)}
        kinds |= {name for name, _ in creatures}
    assert materials == set(crafter.constants.materials) - {"table", "furnace"}
    assert kinds == {"Player", "Cow", "Zombie", "Skeleton"}


def test_the_time_limit_is_not_death():
    env = Crafter(length=3)
    env.reset(seed=0)
    assert [env.step(0)[2:4] for _ in range(3)] == [(False, False)] * 2 + [(False, True)]


def test_episodes_do_not_depend_on_their_neighbours_or_on_the_workers():
    policy, pool = Blind(np.ones(17)), EnvPool(lambda: Crafter(40), workers=3)
    together = play(pool, policy, [5, 6, 7, 8])
    pool.close()
    for seed, episode in zip([5, 6, 7, 8], together, strict=True):
        np.testing.assert_equal(play(EnvPool(lambda: Crafter(40)), policy, [seed])[0], episode)


def test_the_score_by_hand():
    assert crafter_score([100] * 11 + [0] * 11) == pytest.approx(101**0.5 - 1)
    with pytest.raises(ValueError, match="22 percentages"):
        crafter_score([50] * 21)


@pytest.mark.skipif(
    not HUMANS.exists(), reason="Crafter's human episodes are not beside the checkout"
)
def test_the_score_of_the_human_experts_is_the_published_one():
    scores = [
        crafter_score([100 * np.mean(np.array(run[f"achievement_{a}"]) > 0) for a in ACHIEVEMENTS])
        for run in json.loads(HUMANS.read_text())
    ]
    assert scores == pytest.approx([39.184, 47.109, 57.667, 56.573, 52.103], abs=1e-3)
