"""Tokens and reconstructions of stored frames, computed once while the tokenizer is frozen."""

import torch
from torch import Tensor, nn

from rlclaims.iris.graphs import fused
from rlclaims.iris.store import Store
from rlclaims.iris.tokenizer import Tokenizer

CPU_CHUNK = 32


class FrameCache(nn.Module):
    """Every frame's tokens, and every reconstruction too if the store has at most `capacity` rows.

    Call `clear` whenever the tokenizer's weights change, and `fill` before reading.
    """

    def __init__(self, tokenizer: Tokenizer, store: Store, capacity: int, compiled: bool) -> None:
        super().__init__()
        self.tokenizer, self.store = tokenizer, store
        self._encode = fused(tokenizer.encode, compiled)
        self._view = fused(tokenizer.view, compiled)
        self._keeps_views = store.rows <= capacity
        new, kept = store.frames.new_empty, store.rows * self._keeps_views
        self._tokens = nn.Buffer(new(store.rows, tokenizer.params.side**2, dtype=torch.int16))
        self._views = nn.Buffer(new(kept, 64, 64, 3, dtype=torch.float16))
        self.clear()

    def clear(self) -> None:
        self._encoded = self._decoded = 0  # steps of each environment

    def _chunks(self, step: int) -> Tensor:
        """The rows from that step on, in chunks of one size: rounding can depend on the size."""
        rows, size = self.store.rows_from(step).flatten(), self.tokenizer.at_once
        size = min(size, CPU_CHUNK if rows.is_cpu else self.store.rows)
        return torch.cat([rows, rows[-1:].repeat(-len(rows) % size)]).view(-1, size)

    def fill(self, views: bool) -> None:
        """Catch up with the store: the tokens, and with `views` the reconstructions too."""
        for rows in self._chunks(self._encoded):
            self._tokens[rows] = self._encode(self.store.frames[rows]).short()
        self._encoded = self.store.filled
        if views and self._keeps_views:
            for rows in self._chunks(self._decoded):
                self._views[rows] = self._decode(rows)
            self._decoded = self.store.filled

    def _decode(self, rows: Tensor) -> Tensor:
        return self._view(self.tokens(rows)).permute(0, 2, 3, 1).half()

    def tokens(self, rows: Tensor) -> Tensor:
        return self._tokens[rows].long()

    def views(self, rows: Tensor) -> Tensor:
        """Clamped reconstructions, (*rows.shape, 3, 64, 64), rounded to half precision."""
        if self._keeps_views:
            views = self._views[rows]
        else:
            views = self._decode(rows.flatten()).unflatten(0, rows.shape)
        return views.float().movedim(-1, -3)
