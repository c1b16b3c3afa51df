"""Inception v3's pooled features for FID, computed straight from a weight file.

timm and torchvision have the network, but each release of theirs fits only one build of torch.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from picec.errors import InputError
from picec.losses.perceptual import backbone_tensors

SIDE = 299
FEATURES = 2048
STEM = ("1a_3x3", "2a_3x3", "2b_3x3", "3b_1x1", "4a_3x3")
BRANCHES = {
    "5": {"1x1": 0, "5x5": 2, "3x3dbl": 3},
    "6a": {"3x3": 0, "3x3dbl": 3},
    "6": {"1x1": 0, "7x7": 3, "7x7dbl": 5},
    "7a": {"3x3": 2, "7x7x3": 4},
    "7": {"1x1": 0, "3x3": 1, "3x3dbl": 2},
}
"""For each kind of block, how many numbered layers its branches have."""
BLOCKS = ("5b", "5c", "5d", "6a", "6b", "6c", "6d", "6e", "7a", "7b", "7c")


class Inception:
    def __init__(self, backbone: str, device: torch.device) -> None:
        self.state = {
            key: value.to(device, torch.float32)
            for key, value in backbone_tensors(backbone).items()
        }
        if "Mixed_7c.branch_pool.conv.weight" not in self.state:
            raise InputError(f"{backbone} is not an Inception v3")

    def _layer(self, x: Tensor, name: str, stride: int = 1, padded: bool = True) -> Tensor:
        kernel = self.state[f"{name}.conv.weight"]
        x = F.conv2d(x, kernel, None, stride, "same" if padded and stride == 1 else "valid")
        mean, variance, scale, bias = (
            self.state[f"{name}.bn.{key}"]
            for key in ("running_mean", "running_var", "weight", "bias")
        )
        return F.batch_norm(x, mean, variance, scale, bias, eps=1e-3).relu_()

    def _block(self, x: Tensor, block: str) -> Tensor:
        halving, outputs = block in BRANCHES, []
        for branch, depth in BRANCHES[block if halving else block[0]].items():
            stem, y = f"Mixed_{block}.branch{branch}", x
            names = [f"{stem}_{number + 1}" for number in range(depth)] or [stem]
            for name in names:
                y = self._layer(y, name, 2 if halving and name == names[-1] else 1)
            forks = [f"{stem}_{depth + 1}{side}" for side in "ab"]
            forked = f"{forks[0]}.conv.weight" in self.state
            outputs += [self._layer(y, name) for name in forks] if forked else [y]
        pooled = (
            F.max_pool2d(x, 3, 2)
            if halving
            else self._layer(F.avg_pool2d(x, 3, 1, 1), f"Mixed_{block}.branch_pool")
        )
        return torch.cat([*outputs, pooled], dim=1)

    def __call__(self, images: Tensor) -> Tensor:
        """(N, 2048) for RGB images in [0, 1]."""
        x = 2 * F.interpolate(images, (SIDE, SIDE), mode="bilinear") - 1
        for name in STEM:
            x = self._layer(x, f"Conv2d_{name}", 2 if name == STEM[0] else 1, name == "2b_3x3")
            if name in ("2b_3x3", "4a_3x3"):
                x = F.max_pool2d(x, 3, 2)
        for block in BLOCKS:
            x = self._block(x, block)
        return x.mean(dim=(2, 3))
