"""The actor-critic, which sees reconstructions only, and its loss."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlclaims.envs.screen import UNIT
from rlclaims.iris.autoencoder import stem
from rlclaims.iris.params import ActorCriticParams, Imagination
from rlclaims.iris.precision import full_precision

Memory = tuple[Tensor, Tensor]


class ActorCritic(nn.Module):
    def __init__(self, params: ActorCriticParams, actions: int) -> None:
        super().__init__()
        widths = params.channels
        # Pooling would forget which tile is next to the player, so tiles shrink by their edges.
        self.pools = params.stem != UNIT
        self.convs = nn.ModuleList(
            [stem(params.stem, widths[0])]
            + [nn.Conv2d(*pair, 3, padding=int(self.pools)) for pair in pairwise(widths)]
        )
        side = 64 // params.stem
        side = side >> len(widths) if self.pools else side - 2 * (len(widths) - 1)
        sizes = widths[-1] * side**2, params.memory
        self.recurrent = params.recurrent
        if self.recurrent:
            self.lstm = nn.LSTMCell(*sizes)
        else:
            self.plain = nn.Linear(*sizes)
        self.actor = nn.Linear(params.memory, actions)
        self.critic = nn.Linear(params.memory, 1)
        self.to(memory_format=torch.channels_last)

    def blank(self, batch: int) -> Memory:
        zeros = self.actor.weight.new_zeros(batch, self.actor.in_features)
        return zeros, zeros

    def forward(self, images: Tensor, memory: Memory) -> tuple[Tensor, Tensor, Memory]:
        """Images (B, 3, 64, 64) in [-1, 1] -> action logits, values, the next memory."""
        for conv in self.convs:
            images = conv(images)
            images = F.relu(F.max_pool2d(images, 2) if self.pools else images)
        features = images.flatten(1)
        hidden = (features if self.recurrent else F.relu(self.plain(features))).float()
        with full_precision(hidden.device):  # bf16 would lose small changes of memory or value
            if self.recurrent:
                hidden, _ = memory = self.lstm(hidden, memory)
            return self.actor(hidden), self.critic(hidden)[:, 0], memory

    @torch.no_grad()
    def burn_in(self, images: Tensor, real: Tensor) -> Memory:
        """The memory after images (B, T, 3, 64, 64), skipping those where `real` is false."""
        memory = self.blank(len(images))
        for step in range(images.shape[1]):
            _, _, after = self(images[:, step], memory)
            keep = real[:, step, None]
            memory = torch.where(keep, after[0], memory[0]), torch.where(keep, after[1], memory[1])
        return memory


def lambda_returns(
    rewards: Tensor, values: Tensor, ends: Tensor, gamma: float, lambda_: float
) -> Tensor:
    """Over (B, T). The last step's reward and end are not read, and may be left out."""
    returns = values.detach().clone()
    for t in reversed(range(values.shape[1] - 1)):
        ahead = (1 - lambda_) * values[:, t + 1].detach() + lambda_ * returns[:, t + 1]
        returns[:, t] = rewards[:, t] + gamma * (1 - ends[:, t]) * ahead
    return returns


def actor_critic_losses(
    logits: Tensor, values: Tensor, actions: Tensor, returns: Tensor, params: Imagination
) -> dict[str, Tensor]:
    """Over every step but the last."""
    log_chances = logits[:, :-1].log_softmax(-1)
    taken = log_chances.gather(-1, actions[..., None])[..., 0]
    advantage = (returns - values)[:, :-1]
    return {
        "actor": -(taken * advantage.detach()).mean(),
        "critic": advantage.square().mean(),
        "entropy": params.entropy * (log_chances.exp() * log_chances).sum(-1).mean(),
    }
