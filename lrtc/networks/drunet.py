"""CRUNet and the denoiser: two uses of DRUNet's shape, on grey pictures (section 4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import torch
from torch import Tensor, nn

from picec.errors import InputError
from picec.networks.light import GAIN, centred, residual_blocks, zeroed
from picec.networks.model import stack_inputs


@dataclass
class Size:
    """Channels at each halving of the resolution, and residual blocks on each side of a level."""

    name: ClassVar[str]
    widths: Sequence[int] = (16, 32, 64, 128)
    blocks: int = 2

    def __post_init__(self) -> None:
        self.widths = tuple(self.widths)
        if not self.widths or min(*self.widths, self.blocks) < 1:
            raise InputError("model.widths and model.blocks must be positive")


class DRUNet(nn.Module):
    """A U-Net of residual blocks that corrects a picture, given one more plane about it."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.architecture, self.multiple = size, 2 ** (len(size.widths) - 1)
        self.head = nn.Conv2d(2, size.widths[0], 3, padding=1)
        self.down, self.up = nn.ModuleList(), nn.ModuleList()
        for fine, coarse in pairwise(size.widths):
            self.down.append(residual_blocks(fine, size.blocks))
            self.down[-1].add_module("halve", nn.Conv2d(fine, coarse, 2, stride=2))
            double = nn.ConvTranspose2d(coarse, fine, 2, stride=2)
            self.up.insert(0, nn.Sequential(double, *residual_blocks(fine, size.blocks)))
        self.body = residual_blocks(size.widths[-1], size.blocks)
        self.tail = zeroed(size.widths[0], 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def correction(self, picture: Tensor, plane: Tensor) -> Tensor:
        x = self.head(stack_inputs(self, centred(picture), plane))
        skips = [x] + [x := level(x) for level in self.down]
        x = self.body(x)
        for level in self.up:
            x = level(x + skips.pop())
        return self.tail(x + skips.pop()).float() / GAIN


class CRUNet(DRUNet):
    def forward(self, estimate: Tensor, missing: Tensor) -> Tensor:
        """Better values for the `missing` pixels of `estimate`; both are (N, 1, H, W)."""
        return estimate + missing * self.correction(estimate, ~missing)


class Denoiser(DRUNet):
    def forward(self, noisy: Tensor, sigma: Tensor) -> Tensor:
        """`noisy` (N, 1, H, W) without white noise of the deviation `sigma`, which broadcasts."""
        return noisy + self.correction(noisy, (GAIN * sigma.sqrt()).expand_as(noisy))


@dataclass
class CRUNetSize(Size):
    name: ClassVar[str] = "crunet"

    def build(self) -> CRUNet:
        return CRUNet(self)


@dataclass
class DenoiserSize(Size):
    name: ClassVar[str] = "denoiser"

    def build(self) -> Denoiser:
        return Denoiser(self)
