"""Contrastive Experience Replay for Stable-Baselines3's DQN. Needs the `sb3` extra."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from rlclaims.replay import rng, rules
from rlclaims.replay.admission import Admission, Contrasts, Distance
from rlclaims.replay.compiled import kernel
from rlclaims.replay.uniform import Ring, mix, require_count, require_range

try:
    import cloudpickle
    from stable_baselines3.common.buffers import ReplayBuffer
    from stable_baselines3.common.callbacks import BaseCallback
    from stable_baselines3.common.type_aliases import ReplayBufferSamples
    from stable_baselines3.common.vec_env import VecNormalize
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"rlclaims.replay.sb3 needs {error.name}: install rlclaims with its `sb3` extra.",
        name=error.name,
    ) from None

MEASURED_AT_ONCE = 2**21  # numbers; a long episode of pictures would not fit in memory as floats
_COUNTED = spaces.Discrete, spaces.MultiDiscrete


class ContrastiveReplayBuffer(ReplayBuffer):
    """Stable-Baselines3's buffer, and a second one of unusual steps, each beside a contrast.

    DQN learns one-step targets from both. When an episode ends, its steps are admitted by their
    returns, discounted by `gamma`. `delta` to `contrast` are as in `ContrastiveReplay`.
    """

    def __init__(
        self,
        buffer_size: int,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        device: torch.device | str = "auto",
        n_envs: int = 1,
        optimize_memory_usage: bool = False,
        handle_timeout_termination: bool = True,
        *,
        gamma: float = 0.99,
        delta: float = 0.99,
        psi: float = 10,
        distance: Distance = rules.euclidean,
        tolerance: float = 0,
        contrast: bool = True,
        contrastive_size: int | None = None,
    ) -> None:
        _require_supported(observation_space, action_space, optimize_memory_usage, distance)
        require_range("gamma", gamma, 0, 1)
        require_count("buffer_size", buffer_size)
        if contrastive_size is not None:
            require_count("contrastive_size", contrastive_size)
        super().__init__(
            buffer_size,
            observation_space,
            action_space,
            device,
            n_envs,
            handle_timeout_termination=handle_timeout_termination,
        )
        self.epsilon = 0.0  # the exploration rate, which `FollowExploration` keeps up to date
        self._capacity = self.buffer_size * n_envs
        self._gamma, self._contrast, self._tolerance = float(gamma), contrast, tolerance
        self._rule, self._second_size = (delta, psi, distance), contrastive_size or self._capacity
        # The model's seed is NumPy's global one, which the stock buffer draws from too.
        self._random = rng.stream(int(np.random.randint(2**31)), rng.REPLAY)
        self.reset()
        blank = self._columns()[0][:1]
        self._admission.moves(blank, blank)  # a faulty distance fails now, and not in training

    def reset(self) -> None:
        super().reset()
        self._steps, self._starts = 0, np.zeros(self.n_envs, np.int64)  # of each one's episode
        self._second = Ring(self._second_size)
        self._admission = Admission(self._capacity, *self._rule)
        self._contrasts = Contrasts(self._capacity, self._tolerance, self._random)

    def add(
        self,
        obs: np.ndarray,
        next_obs: np.ndarray,
        action: np.ndarray,
        reward: np.ndarray,
        done: np.ndarray,
        infos: list[dict[str, Any]],
    ) -> None:
        at, left_at = self.pos, self.next_observations[self.pos - 1].copy()
        super().add(obs, next_obs, action, reward, done, infos)
        states = self.observations[at].reshape(self.n_envs, -1)
        # A new `learn` resets the environments with no `done`. What it cuts short has no return.
        self._starts[(states != left_at.reshape(states.shape)).any(axis=1)] = self._steps
        self._steps += 1
        if self._contrast:
            self._contrasts.add(states, self.actions[at, :, 0])
        for env in self.dones[at].nonzero()[0]:
            self._end_episode(env)

    def sample(self, batch_size: int, env: VecNormalize | None = None) -> ReplayBufferSamples:
        """A share 0.25 − 0.15 `epsilon` of the batch, at its start, is from the second buffer."""
        require_count("batch_size", batch_size)
        require_range("epsilon", self.epsilon, 0, 1)
        if not (held := self.size() * self.n_envs):
            raise ValueError("the buffer is empty: add a step before sampling")
        slots, main = np.empty(batch_size, np.uint32), self._columns()
        zeta = rules.draw_batch(held, len(self._second), float(self.epsilon), self._random, slots)
        return self._samples(mix(self._second.columns or main, main, slots, zeta), env)

    def contrastive_samples(self, env: VecNormalize | None = None) -> ReplayBufferSamples:
        """All that the second buffer holds, oldest first."""
        slots = self._second.oldest_first()
        return self._samples([c[slots] for c in self._second.columns or self._columns()], env)

    def _columns(self) -> list[np.ndarray]:
        """The stock buffer's arrays, with step t of environment e in row t × n_envs + e."""
        tables = self.observations, self.actions, self.next_observations, self.rewards
        return [t.reshape(self._capacity, -1) for t in (*tables, self.dones, self.timeouts)]

    def _end_episode(self, env: int) -> None:
        # Of an episode longer than the buffer, only the end is left.
        start = max(self._starts[env], self._steps - self.buffer_size)
        self._starts[env] = self._steps
        ids = np.arange(start, self._steps) * self.n_envs + env
        slots, columns = ids % self._capacity, self._columns()
        states, actions, following, rewards, *_ = columns
        chunk = max(MEASURED_AT_ONCE // states.shape[1], 1)
        parts = (slots[at : at + chunk] for at in range(0, len(slots), chunk))
        moves = np.concatenate([self._admission.moves(states[p], following[p]) for p in parts])
        returns = _returns(rewards[slots, 0], self._gamma)
        if not np.isfinite(returns[0]):
            raise ValueError("an episode's rewards hold NaN or infinity")
        steps, held = self._admission.admit(moves, returns), self.size() * self.n_envs
        ids, slots = ids[steps], slots[steps]
        if self._contrast:
            ring = states[:held], actions[:held, 0]
            ids = self._contrasts.beside(ids, states[slots], actions[slots, 0], *ring)
        self._second.extend([column[ids % self._capacity] for column in columns])

    def _samples(self, rows: list[np.ndarray], env: VecNormalize | None) -> ReplayBufferSamples:
        states, actions, following, rewards, dones, timeouts = rows
        seen: list[Any] = [each.reshape(-1, *self.obs_shape) for each in (states, following)]
        if env is not None:
            seen = [env.normalize_obs(each) for each in seen]
            rewards = env.normalize_reward(rewards).astype(np.float32)
        return ReplayBufferSamples(
            observations=self.to_torch(seen[0], copy=False),
            actions=self.to_torch(actions, copy=False),
            next_observations=self.to_torch(seen[1], copy=False),
            dones=self.to_torch(dones * (1 - timeouts), copy=False),  # a timeout is no ending
            rewards=self.to_torch(rewards, copy=False),
        )

    def __getstate__(self) -> dict[str, Any]:
        """`save_replay_buffer` uses pickle, which cannot store a distance that is a lambda."""
        state = vars(self).copy()
        state["_rule"] = cloudpickle.dumps((state["_rule"], state.pop("_admission")))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._rule, self._admission = cloudpickle.loads(state["_rule"])


class FollowExploration(BaseCallback):
    """Tells the buffer DQN's exploration rate, so that its share grows as in the paper."""

    def _on_training_start(self) -> None:
        if not isinstance(getattr(self.model, "replay_buffer", None), ContrastiveReplayBuffer):
            raise TypeError("FollowExploration needs replay_buffer_class=ContrastiveReplayBuffer")

    def _on_step(self) -> bool:
        model: Any = self.model
        model.replay_buffer.epsilon = model.exploration_rate
        return True


def _require_supported(
    observations: spaces.Space[Any], actions: spaces.Space[Any], saving: bool, distance: Distance
) -> None:
    if not isinstance(actions, spaces.Discrete):
        raise ValueError(
            f"a contrast is another action, so actions must be Discrete, not {actions}"
        )
    if not isinstance(observations, (spaces.Box, spaces.MultiBinary, *_COUNTED)):
        raise ValueError(
            f"{type(observations).__name__} observations are not supported: wrap the environment "
            "in gymnasium.wrappers.FlattenObservation"
        )
    if isinstance(observations, _COUNTED) and distance is rules.euclidean:
        raise ValueError(
            f"{type(observations).__name__} observations are labels, whose differences are no "
            "measure of a move: give a `distance` in replay_buffer_kwargs"
        )
    if observations.dtype == np.float16:
        raise ValueError("float16 observations are not supported: convert them to float32")
    if saving:
        raise ValueError("optimize_memory_usage is not supported: it loses an episode's last move")


@kernel
def _returns(rewards: np.ndarray, gamma: float) -> np.ndarray:
    returns, ahead = np.empty(len(rewards)), 0.0
    for step in range(len(rewards) - 1, -1, -1):
        returns[step] = ahead = rewards[step] + gamma * ahead
    return returns
