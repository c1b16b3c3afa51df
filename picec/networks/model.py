"""PIC-EC's three generators as one model, whatever their architecture."""

from typing import ClassVar, Protocol

import torch
from torch import Tensor, nn

from picec.guides import Layers

GENERATORS = ("edge", "color", "completion")
SIDE_MULTIPLE = 16
"""The sides of the networks' inputs must be multiples of this."""


class Architecture(Protocol):
    """A dataclass of plain values that builds G1, G2 and G3."""

    name: ClassVar[str]

    def generators(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        """Three modules of `(image, maps, hole)`: float32 edge logits, colours and an image."""


class PicEC(nn.Module):
    """Edge and colour paths in parallel, then completion guided by both.

    Every method takes the `known` layers, which are zero in the boolean `hole` (N, 1, H, W).
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.edge, self.color, self.completion = architecture.generators()
        self.trained: set[str] = set()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def edge_logits(self, known: Layers, hole: Tensor) -> Tensor:
        """Equation 6, before the sigmoid."""
        return self.edge(known.image, known.edges, hole)

    def colors(self, known: Layers, hole: Tensor) -> Tensor:
        """Equation 14."""
        return self.color(known.image, known.colors, hole)

    def image(self, known: Layers, edges: Tensor, colors: Tensor, hole: Tensor) -> Tensor:
        """Equation 22, from the composite maps."""
        return self.completion(known.image, torch.cat([edges, colors], dim=1), hole)

    def guides(self, known: Layers, hole: Tensor) -> tuple[Tensor, Tensor]:
        """The composite edge and colour maps of equations 7 and 15."""
        edges = torch.where(hole, self.edge_logits(known, hole).sigmoid(), known.edges)
        colors = torch.where(hole, self.colors(known, hole).clamp(0, 1), known.colors)
        return edges, colors

    def forward(self, known: Layers, hole: Tensor) -> Layers:
        """The composite image of equation 23, with the maps that guided it."""
        edges, colors = self.guides(known, hole)
        image = self.image(known, edges, colors, hole).clamp(0, 1)
        return Layers(torch.where(hole, image, known.image), edges, colors)


def stack_inputs(network: nn.Module, *planes: Tensor) -> Tensor:
    """Join `planes` as channels, in the dtype and layout of the `network`'s weights."""
    dtype = next(network.parameters()).dtype
    pixels = [plane.permute(0, 2, 3, 1).to(dtype) for plane in planes]
    return torch.cat(pixels, dim=-1).permute(0, 3, 1, 2)
