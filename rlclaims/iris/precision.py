"""Where bf16 is used."""

import torch


def autocast(precision: str, device: torch.device) -> torch.autocast:
    """`auto` leaves CUDA in fp32, because bf16 has not been run on a GPU."""
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    enabled = precision == "bf16" or (precision == "auto" and native)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def full_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, enabled=False)
