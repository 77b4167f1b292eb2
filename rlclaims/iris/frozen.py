"""The agent as imagination and acting use it, while only its policy learns."""

import copy

from torch import nn

from rlclaims.iris.agent import Agent
from rlclaims.iris.precision import uses_bf16

CAST = nn.Linear, nn.Conv2d, nn.ConvTranspose2d  # whose weights autocast takes as they stand


class Frozen:
    """`agent` has the original's policy, and copies of its other two networks.

    In mixed precision the copies' weights are cast here, once, and not in each of a rollout's 300
    passes. The arithmetic is the same.
    """

    def __init__(self, original: Agent, precision: str) -> None:
        self._original, policy = original, original.actor_critic
        self.agent = copy.deepcopy(original, {id(policy): policy})
        bf16 = uses_bf16(precision, original.tokenizer.codebook.device.type)
        for network in self.agent.tokenizer, self.agent.world_model:
            for layer in network.eval().requires_grad_(False).modules():
                if bf16 and type(layer) in CAST:
                    layer.bfloat16()

    def refresh(self) -> Agent:
        """Take the original's weights, in place."""
        self.agent.load_state_dict(self._original.state_dict())
        return self.agent
