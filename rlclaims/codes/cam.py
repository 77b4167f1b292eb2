"""Grad-CAM (Selvaraju et al.) for each selected code, with the other codes masked."""

from typing import Any, Literal, cast, get_args

import numpy as np
import torch
from torch import Tensor, nn

from rlclaims.codes.decoder_input import decoder_input_maps
from rlclaims.codes.params import INPUT, InputTarget, Target
from rlclaims.codes.protocol import CHUNK, CodeTokenizer
from rlclaims.errors import UserError
from rlclaims.iris.precision import exact_kernels
from rlclaims.iris.quantizer import lookup

CHUNKS = 16, 64  # frames a pass on a CPU: the fewest, and the most for a small tokenizer
GPU_CHUNK = 512
GPU_BYTES_A_FRAME = 2**27  # room for a backward pass through the published decoder, a few times


def resolve_layer(tokenizer: CodeTokenizer, layer: int | None) -> int:
    layers = sorted(tokenizer.cam_layers())
    if layer is None:
        return min(layers, key=lambda size: abs(np.log2(size / 8)))
    if layer not in layers:
        raise UserError(f"Grad-CAM's layer is {layer}, but the tokenizer's layers are {layers}")
    return layer


def gradcam(
    tokenizer: CodeTokenizer,
    frames: Tensor,
    target: Target | InputTarget = "dot",
    layer: int | Literal["input"] | None = None,
    tokens: Tensor | None = None,
) -> Tensor:
    """uint8 frames (N, 64, 64, 3) -> (N, positions, H, W), at the layer's own resolution.

    `layer` is the resolution of one of the encoder's layers, or "input" for the decoder's input.
    `tokens` (N, positions) puts other codes in place of those that the frames select.

    In the encoder, each frame takes one forward pass, and each position one backward pass through
    the layers after `layer`.
    """
    return maps_and_tokens(tokenizer, frames, target, layer, tokens)[0]


@exact_kernels()
def maps_and_tokens(
    tokenizer: CodeTokenizer,
    frames: Tensor,
    target: Target | InputTarget,
    layer: int | Literal["input"] | None,
    tokens: Tensor | None,
) -> tuple[Tensor, Tensor]:
    """Where none are given, the tokens come from the same forward pass as the maps."""
    targets = get_args(InputTarget if layer == INPUT else Target)
    if target not in targets:
        raise UserError(f"at this layer, target must be one of {targets}, not {target!r}")
    if layer == INPUT:
        return _at_input(tokenizer, frames, cast(InputTarget, target), tokens)
    module = tokenizer.cam_layers()[resolve_layer(tokenizer, layer)]
    parts, size = [], int(np.clip(getattr(tokenizer, "at_once", 0), *CHUNKS))
    if tokenizer.codebook.is_cuda:
        size = _gpu_chunk(tokenizer.codebook.device)
    with torch.inference_mode(False):
        for start in range(0, max(len(frames), 1), size):
            chunk = frames[start : start + size].to(tokenizer.codebook.device)
            chosen = None if tokens is None else tokens[start : start + size].to(chunk.device)
            parts.append(_maps(tokenizer, module, chunk, target, chosen))
    maps, selected = map(torch.cat, zip(*parts, strict=True))
    return maps, selected


def _gpu_chunk(device: torch.device) -> int:
    memory = torch.cuda.get_device_properties(device).total_memory
    return int(np.clip(memory // GPU_BYTES_A_FRAME, CHUNKS[0], GPU_CHUNK))


def _at_input(
    tokenizer: CodeTokenizer, frames: Tensor, target: InputTarget, tokens: Tensor | None
) -> tuple[Tensor, Tensor]:
    device = tokenizer.codebook.device
    size = min(getattr(tokenizer, "at_once", CHUNK), CHUNKS[1])
    if device.type == "cuda":
        size = _gpu_chunk(device)
    with torch.inference_mode(False), torch.no_grad():
        rows, columns = tokenizer.latents(frames[:1].to(device)).shape[2:]
        if tokens is None:
            tokens = torch.cat([tokenizer.encode(some.to(device)) for some in frames.split(CHUNK)])
        return decoder_input_maps(tokenizer, frames, tokens, (rows, columns), target, size), tokens


def _maps(
    tokenizer: CodeTokenizer, layer: nn.Module, frames: Tensor, target: str, tokens: Tensor | None
) -> tuple[Tensor, Tensor]:
    activations, latents = _forward(tokenizer, layer, frames)
    codebook = tokenizer.codebook.detach()
    if tokens is None:
        tokens = _select(tokenizer, frames, latents.detach())
    codes = lookup(tokens, codebook, latents.shape[2])
    masks = torch.eye(tokens.shape[1], device=frames.device).view(-1, *latents.shape[2:])
    with torch.enable_grad():
        if target == "decoder":
            gradients = (_gradient(tokenizer.render, codes * mask) * mask for mask in masks)
        else:
            gradient = _encoder_gradient(target, latents.detach(), codes, tokens, codebook)
            gradients = (gradient * mask for mask in masks)
        weights = [
            torch.autograd.grad(latents, activations, gradient, retain_graph=True)[0].mean((2, 3))
            for gradient in gradients
        ]
    maps = torch.einsum("npc,nchw->nphw", torch.stack(weights, 1), activations.detach())
    return maps.relu(), tokens


def _forward(tokenizer: CodeTokenizer, layer: nn.Module, frames: Tensor) -> tuple[Tensor, Tensor]:
    """The layer's output and the latents, with a graph that starts only at that layer."""
    seen = []

    def begin_graph(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
        torch.set_grad_enabled(True)
        seen.append(output.detach().requires_grad_())
        return seen[-1].clone()  # the next layer may work in place

    with layer.register_forward_hook(begin_graph), torch.no_grad():
        latents = tokenizer.latents(frames)
    if len(seen) != 1 or not latents.requires_grad:
        raise UserError("latents() must call each of cam_layers() once, and keep its gradient")
    return seen[0], latents


@torch.no_grad()
def _select(tokenizer: CodeTokenizer, frames: Tensor, latents: Tensor) -> Tensor:
    quantize = getattr(tokenizer, "quantize", None)  # optional: it saves a second forward pass
    return quantize(latents) if quantize else tokenizer.encode(frames)


def _gradient(function: Any, at: Tensor) -> Tensor:
    at = at.detach().requires_grad_()
    return torch.autograd.grad(function(at).sum(), at)[0]


def _encoder_gradient(
    target: str, latents: Tensor, codes: Tensor, tokens: Tensor, codebook: Tensor
) -> Tensor:
    """The gradient of each position's target in that position's latent."""
    if target == "dot":
        return codes
    if target == "sum":
        return torch.ones_like(latents)
    if target == "distance":
        return _gradient(lambda z: -(z - codes).norm(dim=1), latents)

    def log_probability(z: Tensor) -> Tensor:
        closeness = 2 * z.flatten(2).mT @ codebook.T - codebook.square().sum(1)
        return closeness.log_softmax(-1).gather(-1, tokens[..., None].long())

    return _gradient(log_probability, latents)


def normalized(maps: Tensor) -> dict[str, np.ndarray]:
    """Maps scaled to a peak of 1, and their peaks. A peak of 0 marks an all-zero map.

    They stay in fp32: rounding would move the edges of boxes.
    """
    peaks = maps.amax((-2, -1))
    scaled = maps / peaks.where(peaks > 0, 1)[..., None, None]
    return {"maps": scaled.cpu().numpy(), "peaks": peaks.cpu().numpy()}
