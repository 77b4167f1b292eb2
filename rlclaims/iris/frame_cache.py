"""Tokens and reconstructions of stored frames, computed once while the tokenizer is frozen."""

import numpy as np
import torch
from torch import Tensor

from rlclaims.iris.agent import Agent
from rlclaims.iris.store import Store

CHUNK = 32


class FrameCache:
    """Call `clear` whenever the tokenizer's weights change.

    Every frame's tokens are kept, and up to `capacity` reconstructions, in half precision.
    """

    def __init__(self, agent: Agent, store: Store, capacity: int) -> None:
        self._agent, self._store = agent, store
        self._device = agent.tokenizer.codebook.device
        frame_tokens = agent.world_model.frame_tokens
        self._tokens = torch.empty(store.rows, frame_tokens, dtype=torch.int16, device=self._device)
        self._views = torch.empty(
            min(capacity, store.rows), 64, 64, 3, dtype=torch.float16, device=self._device
        )
        self._encoded = np.zeros(store.rows, bool)
        self._slot = np.full(store.rows, -1)
        self._used = 0

    def clear(self) -> None:
        if self._encoded.any():
            self._encoded[:], self._slot[:], self._used = False, -1, 0

    def _chunks(self, rows: np.ndarray) -> list[np.ndarray]:
        """Full chunks, so that no result depends on the batch that first asked for a frame."""
        size = min(CHUNK, self._agent.tokenizer.at_once)
        return [np.resize(rows[start : start + size], size) for start in range(0, len(rows), size)]

    def tokens(self, rows: np.ndarray) -> Tensor:
        for chunk in self._chunks(np.unique(rows[~self._encoded[rows]])):
            frames = torch.from_numpy(self._store.frames[chunk]).to(self._device)
            self._tokens[chunk] = self._agent.tokenizer.encode(frames).short()
            self._encoded[chunk] = True
        return self._tokens[torch.from_numpy(rows)].long()

    def views(self, rows: np.ndarray) -> Tensor:
        """Clamped reconstructions, (*rows.shape, 3, 64, 64)."""
        distinct, inverse = np.unique(rows, return_inverse=True)
        held = self._slot[distinct] >= 0
        views = self._views.new_empty(len(distinct), 64, 64, 3)
        views[held] = self._views[self._slot[distinct[held]]]
        missing = np.flatnonzero(~held)
        self.tokens(distinct[missing])
        for chunk in self._chunks(missing):
            views[chunk] = self._agent.view(self.tokens(distinct[chunk])).permute(0, 2, 3, 1).half()
        kept = missing[: len(self._views) - self._used]
        self._views[self._used : self._used + len(kept)] = views[kept]
        self._slot[distinct[kept]] = self._used + np.arange(len(kept))
        self._used += len(kept)
        return views[torch.from_numpy(inverse.reshape(rows.shape))].float().movedim(-1, -3)
