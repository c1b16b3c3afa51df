"""The light generators: small U-Nets that correct a smooth fill, mostly at low resolution."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

from torch import Tensor, nn
from torch.nn import functional as F

from picec.errors import InputError
from picec.networks.model import Architecture, stack_inputs

LEVELS = 4
GAIN = 4.0
"""Brings photos' contrast to about unit variance, and corrections back from it."""


@dataclass
class Light(Architecture):
    """Channels and residual blocks at 1/2, 1/4, 1/8 and 1/16 of the resolution.

    `widths` and `blocks` are G3's; the `guide_` ones are G1's and G2's.
    """

    name: ClassVar[str] = "light"
    widths: Sequence[int] = (32, 64, 96, 128)
    blocks: Sequence[int] = (1, 1, 2, 3)
    guide_widths: Sequence[int] = (24, 48, 64, 96)
    guide_blocks: Sequence[int] = (0, 1, 1, 2)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, values in vars(self).items():
            if name.endswith(("widths", "blocks", "attention")):
                setattr(self, name, tuple(values))
                least = 1 if name.endswith("widths") else 0
                if len(values) != LEVELS or min(values) < least:
                    raise InputError(f"model.{name} needs {LEVELS} values of at least {least}")

    def guide_generators(self) -> tuple["UNet", "UNet"]:
        return (
            EdgeGenerator(5, 1, self.guide_widths, self.guide_blocks),
            ColorGenerator(7, 3, self.guide_widths, self.guide_blocks),
        )

    def generators(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        return *self.guide_generators(), CompletionGenerator(8, 3, self.widths, self.blocks)

    def draw_edges(self, logits: Tensor) -> Tensor:
        # The focal loss alone leaves a faint map in which few pixels pass one half. This puts
        # one half at a chance of about one in six, and makes the map look more like a true one.
        return (3 * (logits + 0.6)).sigmoid()


def zeroed(inputs: int, outputs: int, kernel: int = 3) -> nn.Conv2d:
    """A branch that ends in this layer starts as no change, so nothing needs normalising."""
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)
    for parameter in convolution.parameters():
        nn.init.zeros_(parameter)
    return convolution


class ResidualBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1)
        self.second = zeroed(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(self.first(x).relu_())


def residual_blocks(channels: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(ResidualBlock(channels) for _ in range(count)))


class UNet(nn.Module):
    """Every layer is local, so cost is linear in the area and any size works alike."""

    def __init__(
        self, inputs: int, outputs: int, widths: Sequence[int], blocks: Sequence[int]
    ) -> None:
        super().__init__()
        entries = [nn.Conv2d(inputs, widths[0], 4, stride=2, padding=1)]
        entries += [nn.Conv2d(a, b, 3, stride=2, padding=1) for a, b in pairwise(widths)]
        self.down = nn.ModuleList(
            nn.Sequential(entry, residual_blocks(width, count))
            for entry, width, count in zip(entries, widths, blocks, strict=True)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.up = nn.ModuleList(
            residual_blocks(widths[i], max(blocks[i], 1)) for i in range(LEVELS - 1)
        )
        self.output = zeroed(widths[0], 4 * outputs)

    def run(self, *planes: Tensor) -> Tensor:
        x = stack_inputs(self, *planes)
        skips = [x := level(x) for level in self.down]
        for level in reversed(range(LEVELS - 1)):
            coarse = F.interpolate(self.narrow[level](x), scale_factor=2, mode="bilinear")
            x = self.up[level](skips[level] + coarse)
        return F.pixel_shuffle(self.output(x), 2).float()


def centred(picture: Tensor) -> Tensor:
    return (picture - 0.5) * GAIN


class EdgeGenerator(UNet):
    def forward(self, image: Tensor, edges: Tensor, hole: Tensor) -> Tensor:
        return self.run(centred(image), edges, hole)


def _corrected(fill: Tensor, correction: Tensor, hole: Tensor) -> Tensor:
    """Known pixels pass through, so the pixel loss spends nothing on teaching that."""
    return fill + hole * correction / GAIN


class ColorGenerator(UNet):
    def forward(self, image: Tensor, colors: Tensor, hole: Tensor) -> Tensor:
        return _corrected(colors, self.run(centred(image), centred(colors), hole), hole)


class CompletionGenerator(UNet):
    def forward(self, image: Tensor, maps: Tensor, hole: Tensor) -> Tensor:
        correction = self.run(centred(image), maps[:, :1], centred(maps[:, 1:]), hole)
        return _corrected(image, correction, hole)
