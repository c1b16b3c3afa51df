"""StackNet: a CRUNet for whole stacks, which takes an estimate and its mask and improves it.

It is trained on its own outputs, so each further pass helps. Its convolutions are 2-D: channels
are shifted between neighbouring bands, and attention runs along all of them. Copying an observed
value exactly is hard for such layers, so it is also offered corrections that the other bands
suggest, and chooses a share of each.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lrtc.operators.band_statistics import PATCH, kriged, tube_weights, weak_components
from lrtc.operators.smoothing import smooth
from lrtc.operators.transforms import along_bands
from picec.errors import InputError

HEAD = 32
SUGGESTIONS, PLANES = 8, 16


@dataclass
class StackNetSize:
    """Channels at 1/2, 1/4 and 1/8 of the resolution, and their layers on the way down and up.

    A layer is `b` for a residual block, or `a` for attention along the bands.
    """

    name: ClassVar[str] = "stacknet"
    widths: Sequence[int] = (32, 64, 96)
    down: Sequence[str] = ("b", "bab", "bbabb")
    up: Sequence[str] = ("ab", "bb")

    def __post_init__(self) -> None:
        self.widths, self.down, self.up = tuple(self.widths), tuple(self.down), tuple(self.up)
        if (len(self.widths), len(self.down), len(self.up)) != (3, 3, 2):
            raise InputError("model.widths and model.down need 3 values each, and model.up 2")
        if any(width < 1 or width % HEAD for width in self.widths):
            raise InputError(f"model.widths must be multiples of {HEAD}")
        if set("".join((*self.down, *self.up))) - set(LAYERS):
            raise InputError("model.down and model.up are spelt with the letters a and b")

    def build(self) -> "StackNet":
        return StackNet(self)


class BandShift(torch.autograd.Function):
    """A quarter of the channels come from the next band, and a quarter from the one before.

    Its gradient is the opposite shift, which is far cheaper than what autograd makes of slices.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, bands: int) -> Tensor:
        ctx.bands = bands
        return _shifted(x, bands, 1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _shifted(gradient, ctx.bands, -1), None


def _shifted(x: Tensor, bands: int, step: int) -> Tensor:
    result, quarter = x.clone(memory_format=torch.channels_last), x.shape[1] // 4
    source, target = x.unflatten(0, (-1, bands)), result.unflatten(0, (-1, bands))
    ahead, behind = (slice(0, quarter), slice(quarter, 2 * quarter))[::step]
    target[:, :-1, ahead], target[:, -1, ahead] = source[:, 1:, ahead], 0
    target[:, 1:, behind], target[:, 0, behind] = source[:, :-1, behind], 0
    return result


class ShiftBlock(nn.Module):
    """Features are (N * bands, channels, height, width), here and below."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1)
        self.second = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        nn.init.zeros_(self.second.weight)

    def forward(self, x: Tensor, bands: int) -> Tensor:
        hidden = self.first(BandShift.apply(x, bands)).relu_()
        return self.second(BandShift.apply(hidden, bands)).add_(x)


class BandAttention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.inputs = nn.ModuleList(nn.Linear(channels, channels, bias=False) for _ in range(3))
        self.output = nn.Linear(channels, channels, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(self, x: Tensor, bands: int) -> Tensor:
        tubes = x.unflatten(0, (-1, bands)).permute(0, 3, 4, 1, 2).contiguous()
        query, key, value = (
            layer(tubes).flatten(0, 2).unflatten(2, (-1, HEAD)).transpose(1, 2)
            for layer in self.inputs
        )
        query, key = (
            (t * (t.norm(dim=-1, keepdim=True).square() + HEAD * 1e-5).rsqrt()).to(value.dtype)
            for t in (query, key)
        )
        mixed = F.scaled_dot_product_attention(query, key, value, scale=2 * HEAD**0.5)
        update = self.output(mixed.transpose(1, 2).reshape(tubes.shape))
        return (x.unflatten(0, (-1, bands)) + update.permute(0, 3, 4, 1, 2)).flatten(0, 1)


LAYERS = {"b": ShiftBlock, "a": BandAttention}


class Level(nn.ModuleList):
    def __init__(self, channels: int, layers: str) -> None:
        super().__init__(LAYERS[letter](channels) for letter in layers)

    def forward(self, x: Tensor, bands: int) -> Tensor:
        for layer in self:
            x = layer(x, bands)
        return x


class Refined(NamedTuple):
    estimate: Tensor
    log_error: Tensor
    """The logarithm of the absolute error that the network expects of each entry."""


def _planes(estimate: Tensor, observed: Tensor, first: Tensor) -> Tensor:
    """(N, bands, PLANES, H, W). The first ones are the suggested corrections, times 4."""
    detail = estimate - smooth(estimate, axes=(-2, -1))
    suggestions, coverage = [], []
    for reach, planes in ((1.5, [detail]), (5, [detail, estimate]), (1e4, [detail, estimate])):
        window = tube_weights(estimate.shape[1], reach, estimate)
        count = along_bands(window, observed)
        coverage.append(count / (count + 1))
        for plane in planes:  # toward the mean of the observed entries nearby in the tube
            total = along_bands(window, observed * plane).addcmul_(count, plane, value=-1)
            suggestions.append(total.div_(count + 0.3).mul_(4))
    suggestions.append(kriged(detail, observed).mul_(12))
    suggestions += (part.mul_(-16) for part in weak_components(estimate, 0.04, 0.12))
    along = estimate - smooth(estimate, axes=(-3,))
    later = (~first).to(estimate.dtype).view(-1, 1, 1, 1).expand_as(estimate)
    context = [estimate, 2 * observed, 4 * detail, 4 * along, *coverage, later]
    return torch.stack(suggestions + context, dim=2)


class StackNet(nn.Module):
    multiple = PATCH

    def __init__(self, size: StackNetSize) -> None:
        super().__init__()
        self.architecture, steps = size, list(pairwise(size.widths))
        self.halve = nn.ModuleList([nn.Conv2d(PLANES, size.widths[0], 4, stride=2, padding=1)])
        self.halve.extend(nn.Conv2d(a, b, 3, stride=2, padding=1) for a, b in steps)
        self.down = nn.ModuleList(map(Level, size.widths, size.down))
        self.widen = nn.ModuleList(nn.ConvTranspose2d(b, a, 2, stride=2) for a, b in steps)
        self.up = nn.ModuleList(map(Level, size.widths, size.up))
        self.output = nn.Conv2d(size.widths[0], 4 * (SUGGESTIONS + 2), 3, padding=1)
        for parameter in self.output.parameters():
            nn.init.zeros_(parameter)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, estimate: Tensor, missing: Tensor, first: Tensor) -> Refined:
        """`estimate` (N, bands, H, W) has about zero mean and unit deviation.

        `first` (N) says which estimates are still plain interpolations.
        """
        bands = estimate.shape[1]
        with torch.no_grad(), torch.autocast(estimate.device.type, enabled=False):
            planes = _planes(estimate, (~missing).to(estimate.dtype), first).flatten(0, 1)
        x = planes.to(self.output.weight.dtype, memory_format=torch.channels_last)
        skips = []
        for halve, level in zip(self.halve, self.down, strict=True):
            skips.append(x := level(halve(x), bands))
        for index in (1, 0):
            x = self.up[index](self.widen[index](x).add_(skips[index]), bands)
        output = F.pixel_shuffle(self.output(x).float().contiguous(), 2)
        shares, correction, log_error = output.split([SUGGESTIONS, 1, 1], dim=1)
        change = (shares * planes[:, :SUGGESTIONS]).sum(dim=1, keepdim=True) / 16 + correction / 4
        refined = estimate + missing * change.view_as(estimate)
        return Refined(refined, log_error.reshape_as(estimate).sub(2.5).clamp(-8, 2))
