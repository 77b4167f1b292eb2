"""Imagination with no cache: the whole sequence goes through the model for every token."""

import torch

from rlclaims.iris.imagination import sample


class UncachedDream:
    def __init__(self, model, tokens, steps, compiled=False):
        self.model, self.tokens = model, tokens
        self.frames, self.actions = [tokens], []

    @torch.no_grad()
    def step(self, actions):
        if len(self.frames) == self.model.params.context:
            self.frames, self.actions = [self.tokens], []
        self.actions.append(actions)
        self.tokens = torch.zeros_like(self.tokens)
        self.frames.append(self.tokens)
        size, taken = self.tokens.shape[1], torch.stack([*self.actions, actions], 1)
        for position in range(size):  # later places hold zeros, which a causal model cannot see
            out = self.model(torch.stack(self.frames, 1), taken)
            self.tokens[:, position] = sample(out.token_logits[:, position - size - 1])
        return out.reward_logits[:, -2], out.end_logits[:, -2]
