"""With what arithmetic the networks run."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn import functional as F


def uses_bf16(precision: str, device_type: str) -> bool:
    """`auto` takes bf16 on a CPU that has instructions for it, and leaves a GPU in fp32."""
    if precision != "auto":
        return precision == "bf16"
    return device_type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def autocast(precision: str, device: torch.device) -> torch.autocast:
    kind = "cuda" if device.type == "cuda" else "cpu"  # autocast refuses the meta device
    return torch.autocast(kind, torch.bfloat16, enabled=uses_bf16(precision, device.type))


@contextmanager
def exact_kernels() -> Iterator[None]:
    """By default cuDNN rounds fp32 to TF32's ten bits, and may pick kernels that don't repeat."""
    with torch.backends.cudnn.flags(True, benchmark=False, deterministic=True, allow_tf32=False):
        yield


@contextmanager
def repeatable(device: torch.device, wanted: bool) -> Iterator[None]:
    """If `wanted`, only CUDA kernels whose sums always come in one order, as they do on a CPU."""
    before = torch.are_deterministic_algorithms_enabled()
    if device.type != "cuda" or wanted == before:
        yield
        return
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    torch.use_deterministic_algorithms(wanted)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before)


def attend(
    query: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: Tensor | None = None,
    dropout: float = 0,
    causal: bool = False,
) -> Tensor:
    """Fused attention in the dtype of its inputs, which `for_attention` chooses."""
    with full_precision(query.device):
        return F.scaled_dot_product_attention(query, keys, values, mask, dropout, causal)


def for_attention(qkv: Tensor) -> Tensor:
    """The CPU's fused attention is several times slower in bf16 than in fp32."""
    return qkv.float() if qkv.is_cpu else qkv


def full_precision(device: torch.device) -> torch.autocast:
    return autocast("fp32", device)
