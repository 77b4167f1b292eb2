"""CER inside Stable-Baselines3."""

import pickle

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from rlclaims.replay.sb3 import ContrastiveReplayBuffer
from tests.docs import blocks
from tests.plain.replay import admitted_steps

BOX, THREE = spaces.Box(-9, 9, (2,)), spaces.Discrete(3)


def feed(buffers, steps, seed=0, envs=1, ending=0.15):
    """Random walks. A reward is unique to its step. Yields each episode as it ends."""
    random = np.random.default_rng(seed)
    now, episodes = np.zeros((envs, 2), np.float32), [[] for _ in range(envs)]
    for _ in range(steps):
        following = random.integers(3, size=(envs, 2)).astype(np.float32)
        actions, rewards = random.integers(3, size=envs), random.normal(size=envs).astype("f4")
        done = random.random(envs) < ending
        infos = [{"TimeLimit.truncated": d and r > 0} for d, r in zip(done, rewards, strict=True)]
        for buffer in buffers:
            buffer.add(now, following, actions, rewards, done, infos)
        for env in range(envs):
            episodes[env].append((now[env], following[env], rewards[env]))
            if done[env]:
                yield episodes[env]
                episodes[env] = []
        now = following * ~done[:, None]


@pytest.mark.parametrize("envs", [1, 3])
@pytest.mark.parametrize("size", [24, 3000])
def test_admissions_follow_the_plain_rule(size, envs):
    buffer = ContrastiveReplayBuffer(
        size, BOX, THREE, n_envs=envs, gamma=0.9, contrast=False, contrastive_size=999
    )
    returns, expected = [], []
    for episode in feed([buffer], 300, envs=envs):
        before, after, rewards = map(np.array, zip(*episode[-size // envs :], strict=True))
        targets = np.array(
            [r @ 0.9 ** np.arange(len(r)) for r in (rewards[t:] for t in range(len(rewards)))]
        )
        returns += list(targets)
        expected += list(rewards[admitted_steps([*before, after[-1]], targets, returns[-size:])])
    assert buffer.contrastive_samples().rewards[:, 0].tolist() == expected
    assert len(expected) > 10


@pytest.mark.parametrize("tolerance", [0, 0.5])
def test_a_contrast_is_the_newest_step_from_the_same_state_with_another_action(tolerance):
    buffer, bare = (
        ContrastiveReplayBuffer(
            30, BOX, THREE, n_envs=2, tolerance=tolerance, contrast=c, contrastive_size=999
        )
        for c in (True, False)
    )
    seen, pairs = 0, 0
    for _ in feed([buffer, bare], 200, envs=2):
        rows = iter(buffer.contrastive_samples().rewards[seen + pairs :, 0].tolist())
        order = np.roll(np.arange(30), -2 * buffer.pos)[-2 * buffer.size() :]
        states, actions, rewards = (
            t.reshape(30, -1)[order] for t in (buffer.observations, buffer.actions, buffer.rewards)
        )
        for reward in bare.contrastive_samples().rewards[seen:, 0].tolist():
            assert next(rows) == reward
            (own,) = np.flatnonzero(rewards == reward)
            others = (states == states[own]).all(1) & (actions != actions[own])[:, 0]
            if newest := dict(zip(actions[others, 0], rewards[others, 0].tolist(), strict=True)):
                assert next(rows) in newest.values()
                pairs += 1
            seen += 1
        assert next(rows, None) is None
    assert pairs > 5


@pytest.mark.parametrize(("epsilon", "zeta"), [(0, 250), (1, 100)])
def test_batches_mix_whole_steps_and_a_timeout_is_no_ending(epsilon, zeta):
    buffer = ContrastiveReplayBuffer(999, BOX, THREE, n_envs=2)
    list(feed([buffer], 200, envs=2))
    buffer.epsilon = epsilon
    batch = buffer.sample(1000)
    admitted = np.isin(batch.rewards[:, 0], buffer.contrastive_samples().rewards)
    assert admitted[:zeta].all()
    assert admitted[zeta:].mean() < 0.2
    _, steps, envs = np.nonzero(batch.rewards.numpy()[:, :, None] == buffer.rewards)
    for name in "observations", "next_observations", "actions":
        assert np.array_equal(getattr(batch, name), getattr(buffer, name)[steps, envs])
    ended = buffer.dones[steps, envs] * (buffer.rewards[steps, envs] <= 0)
    assert np.array_equal(batch.dones[:, 0], ended)
    assert 0 < ended.sum() < buffer.dones[steps, envs].sum()


def test_it_samples_before_any_episode_has_ended():
    buffer = ContrastiveReplayBuffer(99, BOX, THREE)
    with pytest.raises(ValueError, match="empty"):
        buffer.sample(1)
    assert not list(feed([buffer], 5, ending=0))
    assert set(buffer.sample(200).rewards[:, 0].tolist()) == set(buffer.rewards[:5, 0].tolist())
    assert buffer.contrastive_samples().observations.shape == (0, 2)


def test_pictures_stay_bytes_and_their_moves_do_not_wrap_around():
    buffer = ContrastiveReplayBuffer(9, spaces.Box(0, 255, (3, 20, 20), np.uint8), THREE, psi=50)
    levels = [200, 199, 200, 150]  # as bytes, the step down by 1 would be a move of 255
    frames = [np.full((1, 3, 20, 20), level, np.uint8) for level in levels]
    for t in range(3):
        buffer.add(frames[t], frames[t + 1], np.array([t]), np.ones(1), np.array([t == 2]), [{}])
    held = buffer.contrastive_samples()
    assert held.actions[:, 0].tolist() == [2, 0]
    assert held.observations.dtype == buffer.sample(4).next_observations.dtype == torch.uint8
    assert held.observations.shape == (2, 3, 20, 20)


def test_an_episode_cut_short_by_a_reset_admits_nothing():
    buffer = ContrastiveReplayBuffer(9, BOX, THREE, psi=50)
    for start, end, done in (0, 8, False), (0, 1, True):
        states = np.full((1, 2), start, "f4"), np.full((1, 2), end, "f4")
        buffer.add(*states, np.zeros(1, int), np.ones(1), np.array([done]), [{}])
    assert buffer.contrastive_samples().next_observations.tolist() == [[1, 1]]


def test_a_saved_buffer_carries_on_as_the_original_does():
    buffer = ContrastiveReplayBuffer(50, BOX, THREE, distance=lambda a, b: abs(a - b)[:, 0])
    list(feed([buffer], 70))
    twin = pickle.loads(pickle.dumps(buffer))
    list(feed([buffer, twin], 70, seed=1))
    torch.testing.assert_close(buffer.sample(99), twin.sample(99), rtol=0, atol=0)


def test_dqn_with_several_normalized_environments_repeats_saves_and_loads(tmp_path):
    def trained():
        env = VecNormalize(make_vec_env("CartPole-v1", 3, seed=0))
        options = {"replay_buffer_kwargs": {"tolerance": 0.2}, "buffer_size": 200, "seed": 0}
        return DQN("MlpPolicy", env, replay_buffer_class=ContrastiveReplayBuffer, **options).learn(
            300
        )

    model, again = trained(), trained()
    torch.testing.assert_close(model.policy.state_dict(), again.policy.state_dict())
    env, held = model.get_vec_normalize_env(), model.replay_buffer.contrastive_samples()
    normalized = model.replay_buffer.contrastive_samples(env).observations
    np.testing.assert_allclose(normalized, env.normalize_obs(held.observations.numpy()))
    model.save(tmp_path / "model")
    model.save_replay_buffer(tmp_path / "buffer")
    loaded = DQN.load(tmp_path / "model", env)
    loaded.load_replay_buffer(tmp_path / "buffer")
    torch.testing.assert_close(loaded.replay_buffer.contrastive_samples(), held)
    assert (
        len(loaded.learn(300).replay_buffer.contrastive_samples().actions) > len(held.actions) > 0
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"action_space": BOX}, "actions must be Discrete"),
        ({"observation_space": spaces.Dict(a=BOX)}, "Dict observations"),
        ({"observation_space": THREE}, "give a `distance`"),
        ({"optimize_memory_usage": True}, "optimize_memory_usage"),
        ({"psi": 60}, "psi must be"),
        ({"gamma": 2}, "gamma must be"),
        ({"distance": lambda before, after: after - before}, "distance must return"),
    ],
)
def test_what_it_does_not_support_is_refused_at_construction(changes, message):
    with pytest.raises(ValueError, match=message):
        ContrastiveReplayBuffer(99, **{"observation_space": BOX, "action_space": THREE} | changes)


def test_labels_work_with_a_distance():
    options = {"distance": lambda before, after: (before != after)[:, 0]}
    model = DQN(
        "MlpPolicy",
        gymnasium.make("FrozenLake-v1"),
        replay_buffer_class=ContrastiveReplayBuffer,
        replay_buffer_kwargs=options,
        buffer_size=999,
        seed=0,
    ).learn(150)
    assert len(model.replay_buffer.contrastive_samples().actions) > 10


def test_the_manuals_example_learns_to_visit_the_waypoint():
    exec(blocks("docs/sb3.md", "python")[0], names := {})
    assert names["total"] > 9
    assert names["model"].replay_buffer.epsilon == pytest.approx(0.05)
    held = names["model"].replay_buffer.contrastive_samples()
    assert (held.next_observations[:, 2] > held.observations[:, 2]).any()  # a step onto W1
