"""The generators of Table 1."""

from dataclasses import dataclass
from typing import ClassVar, cast

from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from picec.errors import at_least
from picec.networks.model import Architecture, stack_inputs


@dataclass
class Paper(Architecture):
    """Table 1 has a `width` of 64 and 8 residual `blocks`."""

    name: ClassVar[str] = "paper"
    width: int = 64
    blocks: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least("model", self, width=1, blocks=0)

    def generators(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        return (
            EdgeGenerator(self, inputs=3, outputs=1),
            ColorGenerator(self, inputs=7, outputs=3),
            CompletionGenerator(self, inputs=8, outputs=3, inserted=4),
        )


def normalised(convolution: nn.Conv2d) -> nn.Sequential:
    """Spectral and instance normalisation. One group per channel keeps channels-last."""
    channels = convolution.out_channels
    return nn.Sequential(spectral_norm(convolution), nn.GroupNorm(channels, channels, affine=False))


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation * ((kernel - 1) // 2)
    return normalised(
        nn.Conv2d(
            inputs, outputs, kernel, stride, padding, dilation, bias=False, padding_mode="reflect"
        )
    )


def upsampled_convolution(x: Tensor, maps: Tensor | None, kernel: Tensor) -> Tensor:
    """A mirror-padded 3 x 3 convolution of `x`, doubled by nearest neighbours, beside `maps`.

    Taps that meet the same pixel of `x` are added first, which leaves 4/9 of the work.
    """
    own = F.pad(kernel[:, : x.shape[1]], (1, 1, 1, 1))
    own = own[..., 1:] + own[..., :-1]
    own = (own[:, :, 1:] + own[:, :, :-1]).flip(2, 3).transpose(0, 1)
    y = F.conv_transpose2d(F.pad(x, (1, 1, 1, 1), "replicate"), own, stride=2, padding=3)
    if maps is None:
        return y
    return y.add_(F.conv2d(F.pad(maps, (1, 1, 1, 1), "reflect"), kernel[:, x.shape[1] :]))


class ResidualBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.dilated = _layer(channels, channels, 3, dilation=2)
        self.plain = _layer(channels, channels, 3)

    def forward(self, x: Tensor) -> Tensor:
        return self.plain(self.dilated(x).relu_()).add_(x).relu_()


class EncoderDecoder(nn.Module):
    """Table 1 up to the last activation. `inserted` map channels join after each upsampling."""

    def __init__(self, size: Paper, inputs: int, outputs: int, inserted: int = 0) -> None:
        super().__init__()
        width = size.width
        self.encoder = nn.Sequential(
            *(_layer(inputs, width, 7), nn.ReLU(True)),
            *(_layer(width, 2 * width, 4, stride=2), nn.ReLU(True)),
            *(_layer(2 * width, 4 * width, 4, stride=2), nn.ReLU(True)),
        )
        self.blocks = nn.Sequential(*(ResidualBlock(4 * width) for _ in range(size.blocks)))
        self.decoder = nn.ModuleList(_layer(2 * n + inserted, n, 3) for n in (2 * width, width))
        self.output = nn.Conv2d(width, outputs, 7, padding=3, padding_mode="reflect")

    def run(self, *planes: Tensor, insert: Tensor | None = None) -> Tensor:
        x = self.blocks(self.encoder(stack_inputs(self, *planes)))
        for layer, shrink in zip(self.decoder, (2, 1), strict=True):
            convolution, norm = layer.children()
            maps = None if insert is None else stack_inputs(self, F.avg_pool2d(insert, shrink))
            x = norm(upsampled_convolution(x, maps, cast(Tensor, convolution.weight))).relu_()
        return self.output(x).float()


class EdgeGenerator(EncoderDecoder):
    def forward(self, image: Tensor, edges: Tensor, hole: Tensor) -> Tensor:
        # Imported here because the shipped model would pay for it at every start.
        from kornia.color import rgb_to_grayscale

        return self.run(edges, rgb_to_grayscale(image) * ~hole, hole)


class ColorGenerator(EncoderDecoder):
    def forward(self, image: Tensor, colors: Tensor, hole: Tensor) -> Tensor:
        return self.run(colors * ~hole, image * ~hole, hole).sigmoid()


class CompletionGenerator(EncoderDecoder):
    def forward(self, image: Tensor, maps: Tensor, hole: Tensor) -> Tensor:
        return (self.run(image * ~hole, maps, hole, insert=maps).tanh() + 1) / 2
