"""The last hidden layer of a frozen ImageNet ResNet-50."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval
from torchvision.models import resnet50

from rlclaims.iris.precision import exact_kernels

WIDTH = 2048


class Embedder(nn.Module):
    """uint8 crops (N, size, size, 3) -> fp16 (N, 2048). Batch norms are folded away."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, state: dict[str, Tensor], dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        with torch.device("meta"):
            self.resnet = resnet50()
        self.resnet.load_state_dict(state, assign=True)
        self.resnet.fc = nn.Identity()
        for parent in list(self.resnet.eval().modules()):
            for (conv_name, conv), (norm_name, norm) in pairwise(list(parent.named_children())):
                if isinstance(norm, nn.BatchNorm2d):
                    setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                    setattr(parent, norm_name, nn.Identity())
        self.register_buffer("mean", 255 * torch.tensor([0.485, 0.456, 0.406]))
        self.register_buffer("deviation", 255 * torch.tensor([0.229, 0.224, 0.225]))
        self.to(memory_format=torch.channels_last)
        # The first convolution stays in fp32: rounding there is half of bf16's error in a score.
        self.stem, self.resnet.conv1, self.body_dtype = self.resnet.conv1, nn.Identity(), dtype
        self.resnet.to(dtype)

    @torch.no_grad()
    @exact_kernels()
    def forward(self, crops: Tensor) -> Tensor:
        images = ((crops - self.mean) / self.deviation).permute(0, 3, 1, 2)
        return self.resnet(self.stem(images).to(self.body_dtype)).half()
