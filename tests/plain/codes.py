"""The codebook paper's method, written the usual way: oracle and baseline."""

import cv2
import numpy as np
import timm
import torch
from pytorch_grad_cam import GradCAM
from scipy import ndimage
from torch import nn

from rlclaims.iris.tokenizer import to_images


class _Unscaled(GradCAM):
    """The package's maps before it resizes and rescales them."""

    def compute_cam_per_layer(self, input_tensor, targets, eigen_smooth):
        seen = self.activations_and_grads
        (activations,), (gradients,) = seen.activations, seen.gradients
        cam = self.get_cam_image(
            input_tensor, None, targets, np.asarray(activations), np.asarray(gradients)
        )
        return np.maximum(cam, 0)

    def aggregate_multi_layers(self, maps):
        return maps


def package_gradcam(tokenizer, frames, layer=8, batched=False):
    """The `grad-cam` package: called for each code, or for each position of all frames at once."""
    images, tokens = to_images(frames), tokenizer.encode(frames)
    codes, side = tokenizer.codebook.detach()[tokens], tokenizer.params.side

    def target(frame, position):
        return lambda z: z[:, position // side, position % side] @ codes[frame, position]

    groups = [list(range(len(frames)))] if batched else [[n] for n in range(len(frames))]
    with _Unscaled(tokenizer.encoder, [tokenizer.cam_layers()[layer]]) as cam:
        maps = [
            np.stack([cam(images[group], [target(n, p) for n in group]) for p in range(side**2)], 1)
            for group in groups
        ]
    return np.concatenate(maps)


INPUT_TARGETS = {
    "decoder": lambda masked, picture, image: picture.sum(),
    "absolute_error": lambda masked, picture, image: (picture - image).abs().mean(),
    "squared_error": lambda masked, picture, image: (picture - image).square().mean(),
    "sum": lambda masked, picture, image: masked.sum(),
    "dot": lambda masked, picture, image: masked.square().sum() / 2,
}


def _masked(tokenizer, tokens):
    """For each frame and position in turn, the grid (1, D, h, w) with only that code left."""
    side = tokenizer.params.side
    for codes in tokenizer.codebook.detach()[tokens]:
        for position in range(side**2):
            grid = torch.zeros(1, codes.shape[1], side, side)
            grid[0, :, position // side, position % side] = codes[position]
            yield grid.to(memory_format=torch.channels_last).requires_grad_()


def autograd_input_maps(tokenizer, frames, target):
    """At the decoder's input: a forward and a backward pass for every token."""
    tokens, maps = tokenizer.encode(frames), []
    images = to_images(frames).repeat_interleave(tokens.shape[1], 0)
    for masked, image in zip(_masked(tokenizer, tokens), images, strict=True):
        total = INPUT_TARGETS[target](masked, tokenizer.render(masked), image)
        (gradient,) = torch.autograd.grad(total, masked)
        maps.append((gradient.mean((2, 3), keepdim=True) * masked).sum(1).relu().detach())
    return torch.cat(maps).unflatten(0, tokens.shape)


def package_input_maps(tokenizer, tokens):
    """The `grad-cam` package at the decoder's input, for the sum of the pixels, once a token."""
    model = nn.Sequential(nn.Identity(), tokenizer.decoder)
    with _Unscaled(model, [model[0]]) as cam:
        maps = [cam(masked, [torch.sum]) for masked in _masked(tokenizer, tokens)]
    return np.concatenate(maps).reshape(*tokens.shape, *maps[0].shape[1:])


def autograd_maps(tokenizer, frames, score, layer=8):
    """`score(latents, codes, position)` is summed and differentiated, a position at a time."""
    seen = []
    with tokenizer.cam_layers()[layer].register_forward_hook(lambda m, i, out: seen.append(out)):
        latents = tokenizer.latents(frames)
    codes = tokenizer.codebook.detach()[tokenizer.quantize(latents)].mT.reshape(latents.shape)
    maps = []
    for position in range(latents[0, 0].numel()):
        total = score(latents.flatten(2), codes.flatten(2), position).sum()
        (gradient,) = torch.autograd.grad(total, seen[0], retain_graph=True)
        maps.append((gradient.mean((2, 3), keepdim=True) * seen[0]).sum(1).relu().detach())
    return torch.stack(maps, 1)


def dot(latents, codes, position):
    return latents[..., position] * codes[..., position]


def regions(heatmap, threshold=0.5, min_area=49):
    """(top, left, height, width) of each large connected region."""
    large = nn.functional.interpolate(torch.as_tensor(heatmap)[None, None], 64, mode="bilinear")[
        0, 0
    ]
    labels, _ = ndimage.label((large >= threshold * large.max()) & (large > 0), np.ones((3, 3)))
    return [
        (y.start, x.start, y.stop - y.start, x.stop - x.start)
        for number, (y, x) in enumerate(ndimage.find_objects(labels), start=1)
        if (labels == number).sum() >= min_area
    ]


def mean_cosine(vectors):
    mean = vectors.mean(axis=0)
    return np.mean(vectors @ mean / np.linalg.norm(vectors, axis=1) / np.linalg.norm(mean))


def resnet(weights):
    return timm.create_model(
        "resnet50.tv_in1k", True, num_classes=0, pretrained_cfg_overlay={"file": weights}
    ).eval()


@torch.no_grad()
def embed(model, crops, size):
    pixels = np.stack([cv2.resize(crop, (size, size)) for crop in crops]) / np.float32(255)
    mean, deviation = (np.float32(model.pretrained_cfg[key]) for key in ("mean", "std"))
    images = torch.from_numpy((pixels - mean) / deviation).permute(0, 3, 1, 2).contiguous()
    return torch.cat([model(batch) for batch in images.split(32)]).numpy()


def consistency_by_code(tokenizer, frames, model, size):
    """Frames to scores, batched and in fp32."""
    pixels, crops, owners = torch.from_numpy(frames), [], []
    maps = torch.cat([autograd_maps(tokenizer, batch, dot) for batch in pixels.split(32)])
    for frame, heatmaps, tokens in zip(
        frames, maps, tokenizer.encode(pixels).tolist(), strict=True
    ):
        for heatmap, code in zip(heatmaps, tokens, strict=True):
            for y, x, h, w in regions(heatmap):
                crops.append(frame[y : y + h, x : x + w])
                owners.append(code)
    vectors = embed(model, crops, size)
    return {code: mean_cosine(vectors[np.equal(owners, code)]) for code in set(owners)}
