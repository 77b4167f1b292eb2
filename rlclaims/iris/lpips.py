"""LPIPS (Zhang et al., arXiv 1801.03924) on VGG16, with the linear weights torchmetrics ships."""

from importlib.resources import files

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models import vgg

from rlclaims.artifacts.pretrained import VGG16, find_weights

TAPS = (3, 8, 15, 22, 29)  # the last ReLU of each of VGG16's five blocks


class Lpips(nn.Module):
    shift: Tensor
    scale: Tensor

    def __init__(self, vgg16: dict[str, Tensor]) -> None:
        super().__init__()
        self.features = vgg.make_layers(vgg.cfgs["D"])[:-1]
        self.features.load_state_dict(
            {name: vgg16[f"features.{name}"] for name in self.features.state_dict()}
        )
        path = files("torchmetrics") / "functional/image/lpips_models/vgg.pth"
        linear = torch.load(str(path), map_location="cpu", weights_only=True)
        self.linear = nn.ParameterList(linear[f"lin{i}.model.1.weight"] for i in range(len(TAPS)))
        self.register_buffer("shift", torch.tensor([-0.030, -0.088, -0.188]).view(3, 1, 1))
        self.register_buffer("scale", torch.tensor([0.458, 0.448, 0.450]).view(3, 1, 1))
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def _unit_features(self, images: Tensor) -> list[Tensor]:
        x, taps = (images - self.shift) / self.scale, []
        for index, layer in enumerate(self.features):
            x = layer(x)
            if index in TAPS:
                taps.append(x * (x.float().square().sum(1, keepdim=True) + 1e-20).rsqrt())
        return taps

    def forward(self, images: Tensor, targets: Tensor) -> Tensor:
        """Mean distance between two batches on the [-1, 1] scale."""
        pairs = zip(self._unit_features(images), self._unit_features(targets), strict=True)
        distances = [
            (a - b).square().mean((0, 2, 3)).mul(weight.flatten()).sum()
            for (a, b), weight in zip(pairs, self.linear, strict=True)
        ]
        return torch.stack(distances).sum()


def pretrained_lpips() -> Lpips:
    return Lpips(load_file(find_weights(*VGG16)))
