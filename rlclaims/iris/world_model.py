"""The world model: a transformer over each frame's tokens followed by the action."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlclaims.iris.params import WorldModelParams
from rlclaims.iris.transformer import Transformer

IGNORED = -100  # cross_entropy's label for padding


class Prediction(NamedTuple):
    token_logits: Tensor  # (B, T·K, codes): entry i predicts frame token i + 1
    reward_logits: Tensor  # (B, T, 3): negative, zero, positive
    end_logits: Tensor  # (B, T, 2)


class WorldModel(nn.Module):
    def __init__(self, params: WorldModelParams, codes: int, frame_tokens: int, actions: int):
        super().__init__()
        self.params = params
        self.frame_tokens = frame_tokens
        width = params.width
        self.embed_token = nn.Embedding(codes, width)
        self.embed_action = nn.Embedding(actions, width)
        self.transformer = Transformer(params, params.context * (frame_tokens + 1))
        self.token_head, self.reward_head, self.end_head = (
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, classes))
            for classes in (codes, 3, 2)
        )
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=0.02)
            if isinstance(module, nn.Linear):
                nn.init.zeros_(module.bias)

    @torch.no_grad()
    def embed_codes(self, codebook: Tensor, seed: int) -> None:
        """Start again with like codes alike, and with places that share a row, column or step.

        From the published start, what is learnt of one code or place says nothing of the next.
        """
        generator = torch.Generator().manual_seed(seed)

        def normal(rows: int) -> Tensor:
            return torch.randn(rows, self.params.width, generator=generator).to(codebook.device)

        def standard(x: Tensor) -> Tensor:
            centred = x - x.mean(0)
            return centred / centred.std()

        depth, side = codebook.shape[1], math.isqrt(self.frame_tokens)
        features = standard(
            (standard(codebook) @ normal(depth) / depth**0.5 + normal(1) / 2).tanh()
        )
        self.embed_token.weight.copy_(features)
        self.get_parameter("token_head.2.weight").copy_(features / 20)
        self.embed_action.weight.copy_(normal(self.embed_action.num_embeddings))
        grid = (normal(side)[:, None] + normal(side)).flatten(0, 1) / 2**0.5
        places = torch.cat([grid, normal(1)]) + 0.6 * normal(self.params.context)[:, None]
        self.transformer.places.weight.copy_(places.flatten(0, 1))

    def forward(self, tokens: Tensor, actions: Tensor, first_frame: bool = True) -> Prediction:
        """tokens (B, T, K) and the actions (B, T) taken on seeing them.

        Without `first_frame`, the token logits start at the one that predicts the second frame.
        """
        if tokens.shape != (*actions.shape, self.frame_tokens) or actions.ndim != 2:
            raise ValueError(
                f"expected tokens (B, T, {self.frame_tokens}) and actions (B, T), "
                f"not {tuple(tokens.shape)} and {tuple(actions.shape)}"
            )
        if tokens.shape[1] > self.params.context:
            raise ValueError(f"{tokens.shape[1]} steps exceed the context of {self.params.context}")
        steps = torch.cat([self.embed_token(tokens), self.embed_action(actions)[:, :, None]], dim=2)
        size, skip = self.frame_tokens, 0 if first_frame else self.frame_tokens
        hidden = self.transformer(steps.flatten(1, 2), skip=skip)
        at_action = hidden[:, size - skip :: size + 1]
        # A frame's last token is followed by the action, which is not the model's to predict.
        # These are slices because `torch.compile` gets the gradient of a computed index wrong.
        by_step = F.pad(hidden, (0, 0, skip, 0)).unflatten(1, (-1, size + 1))
        before_token = torch.cat([by_step[:, :, : size - 1], by_step[:, :, size:]], dim=2)
        before_token = before_token.flatten(1, 2)[:, max(skip - 1, 0) :]
        return Prediction(
            self.token_head(before_token), self.reward_head(at_action), self.end_head(at_action)
        )


def reward_classes(rewards: Tensor, threshold: float) -> Tensor:
    return 1 + (rewards > threshold).long() - (rewards < -threshold).long()


def world_model_losses(
    prediction: Prediction,
    tokens: Tensor,
    rewards: Tensor,
    ends: Tensor,
    real: Tensor,
) -> dict[str, Tensor]:
    """Three mean cross-entropies. `rewards` are classes, and `real` (B, T) is false on padding."""
    wanted = F.pad(tokens.masked_fill(~real[..., None], IGNORED).flatten(1), (0, 1), value=IGNORED)
    labels = {
        "token": wanted[:, -prediction.token_logits.shape[1] :],
        "reward": rewards.masked_fill(~real, IGNORED),
        "end": ends.long().masked_fill(~real, IGNORED),
    }
    return {
        name: F.cross_entropy(logits.flatten(0, 1), label.flatten())
        for (name, label), logits in zip(labels.items(), prediction, strict=True)
    }
