"""What IRIS learns from its store: a batch and a loss for each of its three networks."""

import torch
from torch import Tensor

from rlclaims.iris.actor_critic import actor_critic_losses, lambda_returns
from rlclaims.iris.agent import Agent
from rlclaims.iris.frame_cache import FrameCache
from rlclaims.iris.frozen import Frozen
from rlclaims.iris.graphs import fused
from rlclaims.iris.imagination import Rollout, imagine
from rlclaims.iris.lpips import Lpips
from rlclaims.iris.params import Training
from rlclaims.iris.precision import autocast, exact_kernels
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.store import Store
from rlclaims.iris.tokenizer import TokenizerOutput, tokenizer_losses
from rlclaims.iris.update import Losses, TokenizerUpdate, Update
from rlclaims.iris.world_model import reward_classes, world_model_losses


class WorldModelUpdate(Update):
    def __init__(self, params: Training, agent: Agent, cache: FrameCache) -> None:
        decay = params.world_model_loss.weight_decay
        super().__init__(agent.world_model, params.world_model, params, decay)
        self._params, self._cache = params, cache
        self._losses_of = fused(self._segment_losses, params.compiled)

    def losses(self) -> Losses:
        store, steps = self._cache.store, self._params.agent.world_model.context
        share = self._params.world_model_loss.rewarded_share
        starts, bias = store.draw_near_rewards(self.plan.batch, share, steps)
        rows, real = store.window(starts, 0, steps)
        segments = store.actions[rows], store.rewards[rows], store.ends[rows]
        return self._losses_of(self._cache.tokens(rows), *segments, real, bias)

    def _segment_losses(
        self,
        tokens: Tensor,
        actions: Tensor,
        rewards: Tensor,
        ends: Tensor,
        real: Tensor,
        bias: Tensor,
    ) -> Losses:
        plan = self._params.world_model_loss
        predicted = self.network(tokens, actions, plan.first_frame)
        # The batch's bias goes in here, so the model learns rewards at their real rate.
        biased = predicted.reward_logits + torch.stack([bias, torch.zeros_like(bias), bias])
        classes = reward_classes(rewards, plan.reward_threshold)
        predicted = predicted._replace(reward_logits=biased)
        losses = world_model_losses(predicted, tokens, classes, ends, real)
        losses["reward"] = plan.reward_weight * losses["reward"]
        return losses


class ActorCriticUpdate(Update):
    def __init__(self, params: Training, frozen: Agent, cache: FrameCache) -> None:
        super().__init__(frozen.actor_critic, params.actor_critic, params)
        self._imagination, self._agent, self._cache = params.imagination, frozen, cache
        self._losses_of = fused(self._rollout_losses, params.compiled)

    def losses(self) -> Losses:
        plan, store = self._imagination, self._cache.store
        starts, _ = store.draw_near_rewards(self.plan.batch, plan.rewarded_share, plan.horizon)
        rows, real = store.window(starts, -plan.burn_in, 1)
        views, tokens = self._cache.views(rows), self._cache.tokens(starts)
        memory = self._agent.actor_critic.burn_in(views[:, :-1], real[:, :-1])
        torch.clear_autocast_cache()  # weights cast during the burn-in carry no gradient
        compiled = self.execution.compiled
        return self._losses_of(imagine(self._agent, tokens, views[:, -1], memory, plan, compiled))

    def _rollout_losses(self, rollout: Rollout) -> Losses:
        plan = self._imagination
        returns = lambda_returns(
            rollout.rewards, rollout.values, rollout.ends, plan.gamma, plan.lambda_
        )
        return actor_critic_losses(rollout.logits, rollout.values, rollout.actions, returns, plan)


class Learner:
    """The three updates, by their network's name. Call `begin` before each run of one of them."""

    def __init__(
        self,
        params: Training,
        agent: Agent,
        store: Store,
        reviver: Reviver,
        lpips: Lpips | None = None,
    ) -> None:
        self.params, self.agent, self.store, self._lpips = params, agent, store, lpips
        self.frozen = Frozen(agent, params.precision)
        frozen = self.frozen.agent
        self.cache = FrameCache(frozen.tokenizer, store, params.cache_frames, params.compiled)
        self.tokenizer_update = TokenizerUpdate(
            agent.tokenizer,
            params.tokenizer,
            params,
            agent.tokenizer.codebook,
            reviver,
            lambda: (store.frames[store.draw(params.tokenizer.batch)],),
            self._frame_losses,
        )
        self.updates: dict[str, Update] = {
            "tokenizer": self.tokenizer_update,
            "world_model": WorldModelUpdate(params, agent, self.cache),
            "actor_critic": ActorCriticUpdate(params, frozen, self.cache),
        }

    def _frame_losses(self, frames: Tensor) -> tuple[Losses, TokenizerOutput]:
        output = self.agent.tokenizer(frames)
        return tokenizer_losses(output, self.params.tokenizer_loss, self._lpips), output

    def begin(self, name: str) -> None:
        update = self.updates[name]
        self.agent.eval()
        update.network.train()
        if name == "tokenizer":
            self.cache.clear()
            return
        self.frozen.refresh()
        with exact_kernels(), autocast(self.params.precision, update.device):
            self.cache.fill(views=name == "actor_critic")
