"""The light generators with self-attention at low resolution, and a noise input for G3."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from picec.errors import InputError
from picec.networks import light

HEAD_WIDTH = 32
NOISE_SIDE = 256


@dataclass
class Attentive(light.Light):
    """`attention` counts G3's pairs of an attention layer and a residual block at each level."""

    name: ClassVar[str] = "attentive"
    attention: Sequence[int] = (0, 0, 1, 2)
    guide_attention: Sequence[int] = (0, 0, 0, 1)

    def generators(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        edge, color = self.guide_generators()
        completion = CompletionGenerator(self.widths, self.blocks)
        for guide in (edge, color):
            _add_attention(guide, self.guide_widths, self.guide_attention)
        _add_attention(completion, self.widths, self.attention)
        return edge, color, completion


class SelfAttention(nn.Module):
    """A residual layer that starts as no change. It codes no positions, so it takes any size."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        if channels % HEAD_WIDTH:
            raise InputError(f"model: a width with attention must be a multiple of {HEAD_WIDTH}")
        self.project = nn.Conv2d(channels, 3 * channels, 1)
        self.output = light.zeroed(channels, channels, kernel=1)

    def forward(self, x: Tensor) -> Tensor:
        count, channels, height, width = x.shape
        tokens = self.project(x).flatten(2).mT.unflatten(2, (-1, 3 * HEAD_WIDTH))
        query, key, value = tokens.transpose(1, 2).contiguous().chunk(3, dim=-1)
        # Cosine attention: nothing else in these networks bounds the logits.
        query, key = (F.normalize(t, dim=-1, eps=1e-4).to(value.dtype) for t in (query, key))
        mixed = F.scaled_dot_product_attention(query, key, value, scale=14.0)
        planes = mixed.transpose(1, 2).reshape(count, height, width, channels).permute(0, 3, 1, 2)
        return x + self.output(planes)


def _add_attention(network: light.UNet, widths: Sequence[int], counts: Sequence[int]) -> None:
    """In the decoder, where places deep in a hole already have something to ask with."""
    levels = [*network.up, network.down[-1].get_submodule("1")]
    for blocks, width, count in zip(levels, widths, counts, strict=True):
        assert isinstance(blocks, nn.Sequential)
        for _ in range(count):
            blocks.extend([SelfAttention(width), light.ResidualBlock(width)])


class CompletionGenerator(light.CompletionGenerator):
    """Deep in a hole all other inputs are smooth, so irregular texture must come from noise."""

    noise: Tensor

    def __init__(self, widths: Sequence[int], blocks: Sequence[int]) -> None:
        super().__init__(9, 3, widths, blocks)
        # Stored with the weights, so that a photo gets the same fill on every device.
        self.register_buffer("noise", torch.randn(NOISE_SIDE, NOISE_SIDE))

    def run(self, *planes: Tensor) -> Tensor:
        hole = planes[-1]
        if self.training:
            noise = torch.randn(hole.shape, device=hole.device)
        else:
            rows, columns = (torch.arange(n, device=hole.device) for n in hole.shape[2:])
            noise = self.noise[rows % NOISE_SIDE][:, columns % NOISE_SIDE]
        return super().run(*planes, hole * noise)


@torch.no_grad()
def grow(network: nn.Module, trained: nn.Module) -> None:
    """Make a new `network` compute what a `trained` one with fewer layers or channels does.

    The new channels feed nothing into the old ones at first, and new layers start as no change.
    """
    state = network.state_dict()
    for key, old in trained.state_dict().items():
        if key not in state or any(a < b for a, b in zip(state[key].shape, old.shape, strict=True)):
            raise InputError(f"the model has no room for the trained layer {key}")
        state[key][: len(old)] = 0
        state[key][tuple(map(slice, old.shape))] = old
