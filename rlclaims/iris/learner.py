"""What IRIS does in an epoch: collect, then a loss for each of its three networks."""

import numpy as np
import torch
from torch import Tensor

from rlclaims.envs.pool import EnvPool
from rlclaims.iris.actor_critic import actor_critic_losses, lambda_returns
from rlclaims.iris.agent import Agent
from rlclaims.iris.collector import Collector
from rlclaims.iris.frame_cache import FrameCache
from rlclaims.iris.imagination import imagine
from rlclaims.iris.lpips import Lpips
from rlclaims.iris.params import Training
from rlclaims.iris.play import Actor
from rlclaims.iris.store import Steps, Store
from rlclaims.iris.tokenizer import TokenizerOutput, tokenizer_losses
from rlclaims.iris.world_model import reward_classes, world_model_losses

Losses = dict[str, Tensor]


class Learner:
    def __init__(
        self,
        params: Training,
        agent: Agent,
        store: Store,
        pool: EnvPool,
        lpips: Lpips | None = None,
        rank: int = 0,
    ) -> None:
        self.params, self.agent, self.store, self.lpips = params, agent, store, lpips
        self.cache = FrameCache(agent, store, params.cache_frames)
        self._key = params.seed, rank
        self._collector = Collector(pool, store, self._key)
        self.begin_epoch(0)

    def begin_epoch(self, epoch: int) -> None:
        """Each epoch seeds itself, so a resumed run needs no generator's state."""
        self.rng = np.random.default_rng([*self._key, epoch])
        torch.manual_seed(int(self.rng.integers(2**63)))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.agent.tokenizer.codebook.device)

    def collect(self) -> Steps:
        plan, store = self.params.collection, self.store
        actor = Actor(self.agent.eval(), plan.envs, epsilon=plan.epsilon)
        if store.filled:
            latest = np.arange(plan.envs) * store.capacity + store.filled - 1
            rows, real = store.window(latest, np.arange(-self.params.imagination.burn_in, 0) + 1)
            real &= ~store.lasts[latest, None]
            memory = self.agent.actor_critic.burn_in(self.cache.views(rows), self._tensor(real))
            actor.memory = torch.stack(memory).float()
        steps = self._collector.collect(actor, plan.steps, self.rng)
        store.extend(steps)
        return steps

    def tokenizer_losses(self) -> tuple[Losses, TokenizerOutput]:
        self.cache.clear()  # an update follows
        rows = self.store.draw(self.rng, self.params.tokenizer.batch)
        output = self.agent.tokenizer(self._tensor(self.store.frames[rows]))
        return tokenizer_losses(output, self.params.tokenizer_loss, self.lpips), output

    def world_model_losses(self) -> Losses:
        store, plan = self.store, self.params.world_model_loss
        batch, steps = self.params.world_model.batch, self.params.agent.world_model.context
        starts, bias = store.draw_near_rewards(
            self.rng, batch, plan.rewarded_share, steps, plan.reward_threshold
        )
        rows, real = store.window(starts, np.arange(steps))
        tokens = self.cache.tokens(rows)
        predicted = self.agent.world_model(
            tokens, self._tensor(store.actions[rows]), plan.first_frame
        )
        # The batch's bias goes in here, so the model learns rewards at their real rate.
        biased = predicted.reward_logits + self._tensor(np.array([bias, 0, bias], np.float32))
        losses = world_model_losses(
            predicted._replace(reward_logits=biased),
            tokens,
            reward_classes(self._tensor(store.rewards[rows]), plan.reward_threshold),
            self._tensor(store.ends[rows]),
            self._tensor(real),
        )
        losses["reward"] = plan.reward_weight * losses["reward"]
        return losses

    def actor_critic_losses(self) -> Losses:
        plan = self.params.imagination
        starts, _ = self.store.draw_near_rewards(
            self.rng,
            self.params.actor_critic.batch,
            plan.rewarded_share,
            plan.horizon,
            self.params.world_model_loss.reward_threshold,
        )
        rows, real = self.store.window(starts, np.arange(-plan.burn_in, 1))
        views = self.cache.views(rows)
        memory = self.agent.actor_critic.burn_in(views[:, :-1], self._tensor(real[:, :-1]))
        torch.clear_autocast_cache()  # weights cast during the burn-in carry no gradient
        rollout = imagine(self.agent, self.cache.tokens(starts), views[:, -1], memory, plan)
        returns = lambda_returns(
            rollout.rewards, rollout.values, rollout.ends, plan.gamma, plan.lambda_
        )
        return actor_critic_losses(rollout.logits, rollout.values, rollout.actions, returns, plan)
