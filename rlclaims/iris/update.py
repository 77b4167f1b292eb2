"""One update of a network, from drawing its batch to the optimizer's step, as one graph."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, distributed, nn

from rlclaims.iris import optim
from rlclaims.iris.graphs import Replayed, fused
from rlclaims.iris.params import Execution, Optimization
from rlclaims.iris.precision import autocast, repeatable
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.tokenizer import TokenizerOutput

Losses = dict[str, Tensor]


class Update(ABC):
    """A subclass draws a batch and gives its losses, within the limits that `Replayed` sets."""

    def __init__(
        self, network: nn.Module, plan: Optimization, execution: Execution, weight_decay: float = 0
    ) -> None:
        self.network, self.plan, self.execution = network, plan, execution
        self.device = next(network.parameters()).device
        self.optimizer = optim.make(network, plan, execution.precision, weight_decay)
        self._replayed = Replayed(self.run, self.device, execution.captured)

    def __call__(self, done: float) -> Tensor:
        """Update, `done` of the way through training. Returns the losses named in `terms`."""
        self.optimizer.schedule(done)
        return self._replayed().clone()

    @abstractmethod
    def losses(self) -> Losses:
        """The weighted terms on a new batch, to be summed."""

    def run(self) -> Tensor:
        with repeatable(self.device, self.execution.deterministic):
            with autocast(self.execution.precision, self.device):
                losses = self.losses()
            self.terms, values = list(losses), torch.stack(list(losses.values()))
            values.sum().backward()
            if distributed.is_initialized():
                _average([w.grad for w in self.network.parameters() if w.grad is not None])
            self.optimizer.descend()
        return values.detach()


def _average(gradients: list[Tensor]) -> None:
    """Over DDP's ranks, in one exchange. The hooks of PyTorch's own wrapper can't be captured."""
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    distributed.all_reduce(flat)
    means = (flat / distributed.get_world_size()).split([g.numel() for g in gradients])
    for gradient, mean in zip(gradients, means, strict=True):
        gradient.copy_(mean.view_as(gradient))


class TokenizerUpdate(Update):
    """`losses_of` takes what `draw` gives. Afterwards, codes that have gone unused are revived."""

    def __init__(
        self,
        network: nn.Module,
        plan: Optimization,
        execution: Execution,
        codebook: Tensor,
        reviver: Reviver,
        draw: Callable[[], tuple[Tensor, ...]],
        losses_of: Callable[..., tuple[Losses, TokenizerOutput]],
    ) -> None:
        super().__init__(network, plan, execution)
        self.usage = codebook.new_zeros(len(codebook))  # each code's selections, until zeroed
        self._codebook, self._reviver, self._draw = codebook, reviver, draw
        self._losses_of = fused(losses_of, execution.compiled)

    def losses(self) -> Losses:
        losses, output = self._losses_of(*self._draw())
        self._selected = output.latents.detach(), output.tokens
        return losses

    def run(self) -> Tensor:
        values, (latents, tokens) = super().run(), self._selected
        self.usage.index_add_(0, tokens.flatten(), self.usage.new_ones(tokens.numel()))
        self._reviver(self._codebook, latents, tokens)
        if distributed.is_initialized():  # each rank has revived from its own batch
            distributed.broadcast(self._codebook.detach(), src=0)
            distributed.broadcast(self._reviver.idle, src=0)
        return values
