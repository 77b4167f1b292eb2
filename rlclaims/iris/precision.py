"""On which device the networks run, and where they use bf16."""

import os

import torch
from torch import Tensor
from torch.nn import functional as F


def accelerator() -> str:
    """`RLCLAIMS_DEVICE` carries `compute.device` to worker processes."""
    wanted = os.environ.get("RLCLAIMS_DEVICE", "auto")
    return ("cuda" if torch.cuda.is_available() else "cpu") if wanted == "auto" else wanted


def uses_bf16(precision: str, device_type: str) -> bool:
    """`auto` leaves CUDA in fp32, because bf16 has not been run on a GPU."""
    native = device_type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return precision == "bf16" or (precision == "auto" and native)


def autocast(precision: str, device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bf16(precision, device.type))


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
    return torch.autocast(device.type, enabled=False)
