from torch import Tensor, nn

from rlclaims.envs.screen import ACTIONS
from rlclaims.iris.actor_critic import ActorCritic
from rlclaims.iris.params import AgentParams
from rlclaims.iris.tokenizer import Tokenizer
from rlclaims.iris.world_model import WorldModel


class Agent(nn.Module):
    def __init__(self, params: AgentParams, actions: int = ACTIONS) -> None:
        super().__init__()
        self.params, self.actions = params, actions
        codes, frame_tokens = params.tokenizer.codes, params.tokenizer.side**2
        self.tokenizer = Tokenizer(params.tokenizer)
        self.world_model = WorldModel(params.world_model, codes, frame_tokens, actions)
        self.actor_critic = ActorCritic(params.actor_critic, actions)

    def view(self, tokens: Tensor) -> Tensor:
        """What the policy sees of these tokens."""
        return self.tokenizer.view(tokens)
