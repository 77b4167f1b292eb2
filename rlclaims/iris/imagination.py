"""Rollouts inside the world model. Nothing here reads a tensor back to the host."""

from typing import NamedTuple

import torch
from torch import Tensor

from rlclaims.iris.actor_critic import Memory
from rlclaims.iris.agent import Agent
from rlclaims.iris.graphs import fused
from rlclaims.iris.params import Imagination
from rlclaims.iris.precision import repeatable
from rlclaims.iris.transformer import Cache
from rlclaims.iris.world_model import WorldModel


def sample(logits: Tensor, uniform: Tensor | None = None) -> Tensor:
    """One class for each row of (B, classes), by inverting the cumulative distribution."""
    cumulative = logits.float().softmax(-1).cumsum(-1)
    if uniform is None:
        uniform = torch.rand(len(logits), device=logits.device)
    drawn = torch.searchsorted(cumulative, uniform[:, None] * cumulative[:, -1:], right=True)
    return drawn[:, 0].clamp(max=logits.shape[1] - 1)


def _next_token(model: WorldModel, token: Tensor, cache: Cache, uniform: Tensor) -> Tensor:
    """The token after this one: 15 of a frame's 16 passes."""
    hidden = model.transformer(model.embed_token(token)[:, None], cache)[:, 0]
    return sample(model.token_head(hidden), uniform)


class Dream:
    """The world model as a batch of environments, started from one frame's tokens (B, K)."""

    def __init__(
        self, model: WorldModel, tokens: Tensor, steps: int, compiled: bool = False
    ) -> None:
        self.model, self.tokens, self._compiled = model, tokens, compiled
        self._next_token = fused(_next_token, compiled)
        self._stride = model.frame_tokens + 1
        self._places, self._filled = min(steps + 1, model.params.context) * self._stride, 0
        self._layers = model.transformer.blank(len(tokens), self._places)
        self._unread = tokens  # go in together with the next action, which saves a pass

    def _cache(self, new: int, whole: bool = False) -> Cache:
        """For the next `new` tokens. A compiled pass has fixed shapes, so it takes the `whole`."""
        self._filled += new
        at = torch.arange(self._filled - new, self._filled, device=self.tokens.device)
        filled = (layer[..., : self._filled, :] for layer in self._layers)
        return Cache(self._layers if whole else list(filled), at)

    @torch.no_grad()
    def step(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Advance `tokens` by a frame, and return the logits of the reward and of the end."""
        model, device = self.model, actions.device
        if self._filled + self._unread.shape[1] + self._stride > self._places:
            self._filled, self._unread = 0, self.tokens
        inputs = torch.cat(
            [model.embed_token(self._unread), model.embed_action(actions)[:, None]], 1
        )
        # No two writes to the cache meet, so they repeat without the slow kernels that ensure it.
        with repeatable(device, wanted=False):
            cache, skip = self._cache(inputs.shape[1]), self._unread.shape[1]
            at_action = model.transformer(inputs, cache, skip)[:, 0]
            tokens = [sample(model.token_head(at_action))]
            for _ in range(model.frame_tokens - 1):
                cache = self._cache(1, whole=self._compiled)
                uniform = torch.rand(len(actions), device=device)
                tokens.append(self._next_token(model, tokens[-1], cache, uniform))
        self.tokens = torch.stack(tokens, dim=1)
        self._unread = self.tokens[:, -1:]
        return model.reward_head(at_action), model.end_head(at_action)


class Rollout(NamedTuple):
    logits: Tensor  # (B, H, actions)
    values: Tensor  # (B, H)
    actions: Tensor  # (B, H − 1), like the rest: the loss never reads what follows the last frame
    rewards: Tensor
    ends: Tensor


def imagine(
    agent: Agent,
    tokens: Tensor,
    images: Tensor,
    memory: Memory,
    params: Imagination,
    compiled: bool,
) -> Rollout:
    """Roll the policy out from a real frame's tokens and their reconstruction."""
    dream = Dream(agent.world_model, tokens, params.horizon - 1, compiled)
    view = fused(agent.tokenizer.view, compiled)
    logits, value, memory = agent.actor_critic(images, memory)
    seen, outcomes = [(logits, value)], []
    for _ in range(params.horizon - 1):
        action = sample(logits.detach())
        reward_logits, end_logits = dream.step(action)
        if params.sample_rewards:
            reward, end = sample(reward_logits) - 1.0, sample(end_logits).float()
        else:
            chances = reward_logits.float().softmax(-1)
            reward, end = chances[:, 2] - chances[:, 0], end_logits.float().softmax(-1)[:, 1]
        outcomes.append((action, reward, end))
        logits, value, memory = agent.actor_critic(view(dream.tokens), memory)
        seen.append((logits, value))
    columns = [*zip(*seen, strict=True), *zip(*outcomes, strict=True)]
    return Rollout(*(torch.stack(column, dim=1) for column in columns))
