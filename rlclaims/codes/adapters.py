"""Bringing a user's module to the protocol: a private copy, with one plain codebook."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from rlclaims.codes.protocol import MOST_CODES, CodeTokenizer
from rlclaims.errors import UserError


class Derived(nn.Module):
    """The module's own passes, with a codebook (K, D) that was worked out from it."""

    def __init__(self, module: Any, codebook: Tensor) -> None:
        super().__init__()
        self.module, self.codebook = module, nn.Buffer(codebook.detach().clone())

    def latents(self, frames: Tensor) -> Tensor:
        return self.module.latents(frames)

    def encode(self, frames: Tensor) -> Tensor:
        return self.module.encode(frames)

    def render(self, latents: Tensor) -> Tensor:
        return self.module.render(latents)

    def cam_layers(self) -> dict[int, nn.Module]:
        return self.module.cam_layers()


class OneOfSeveral(Derived):
    """One of Q codebooks (Q, K, D), whose codes at a position add up to the decoder's input."""

    def __init__(self, module: Any, codebooks: Tensor, index: int) -> None:
        super().__init__(module, codebooks[index])
        self.codebooks, self.index = nn.Buffer(codebooks.detach().clone()), index

    def encode(self, frames: Tensor) -> Tensor:
        return self.module.encode(frames)[..., self.index]

    def other_codes(self, frames: Tensor) -> Tensor:
        """(N, h·w, D): what the other codebooks add, without which nothing can be decoded."""
        tokens = self.module.encode(frames).long()
        each = torch.stack([book[tokens[..., q]] for q, book in enumerate(self.codebooks)])
        return each.sum(0) - each[self.index]


def _several(module: Any) -> list[CodeTokenizer]:
    frames = torch.zeros(2, 64, 64, 3, dtype=torch.uint8)
    (count, _, depth), codebooks = module.codebook.shape, module.codebook
    latents, tokens = module.latents(frames), module.encode(frames)
    if tokens.ndim != 3 or tokens.shape[2] != count:
        raise UserError(
            f"the tokenizer has {count} codebooks, so encode(frames) must give (N, h·w, {count}), "
            f"not {tuple(tokens.shape)}"
        )
    if latents.shape[1] == count * depth:  # product quantization: each has its own channels
        codebooks = torch.block_diag(*codebooks).unflatten(0, (count, -1))
    return [OneOfSeveral(module, codebooks, index) for index in range(count)]


@torch.no_grad()
def adapted(module: Any) -> list[CodeTokenizer]:
    """A tokenizer for each of its codebooks: copies on the CPU, in fp32 and in eval mode."""
    if not isinstance(module, nn.Module):
        raise UserError(f"a tokenizer must be a torch.nn.Module, not {type(module).__name__}")
    try:
        own: Any = copy.deepcopy(module).cpu().float().eval()
    except (RuntimeError, TypeError) as error:
        raise UserError(
            f"the tokenizer cannot be copied ({error}). Remove what copy.deepcopy refuses, such as "
            "a stored activation or an open file."
        ) from error
    if not hasattr(own, "codebook") and hasattr(own, "dequantize"):
        if not 0 < getattr(own, "codes", 0) <= MOST_CODES:
            raise UserError(f"beside dequantize, a tokenizer needs `codes`, from 1 to {MOST_CODES}")
        return [Derived(own, own.dequantize(torch.arange(own.codes)).float())]
    return _several(own) if getattr(getattr(own, "codebook", None), "ndim", 0) == 3 else [own]


def named(name: str, each: list[CodeTokenizer]) -> dict[str, CodeTokenizer]:
    """With several codebooks, they are NAME_1, NAME_2 and so on."""
    if len(each) == 1:
        return {name: each[0]}
    return {f"{name}_{number}": one for number, one in enumerate(each, start=1)}
