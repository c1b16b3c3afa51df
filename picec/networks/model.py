"""PIC-EC's three generators as one model, whatever their architecture."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Protocol

import torch
from torch import Tensor, nn

from picec.errors import InputError
from picec.guides.inputs import Layers

GENERATORS = ("edge", "color", "completion")
PATHS = GENERATORS[:2]
SIDE_MULTIPLE = 16
"""The sides of the networks' inputs must be multiples of this."""


class Architecture(Protocol):
    """A dataclass of plain values that builds G1, G2 and G3."""

    name: ClassVar[str]
    paths: Sequence[str]
    """The maps that G3 is shown. Leaving one out is an ablation."""

    def generators(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        """Three modules of `(image, maps, hole)`: float32 edge logits, colours and an image."""

    def draw_edges(self, logits: Tensor) -> Tensor:
        """G1's logits as a map in [0, 1], where more than one half is an edge."""


def checked_paths(paths: Sequence[str]) -> tuple[str, ...]:
    if not set(paths) <= set(PATHS):
        raise InputError(f"model.paths must be among {PATHS}, not {paths}")
    return tuple(path for path in PATHS if path in paths)


class Prediction(NamedTuple):
    raw: Tensor
    """A generator's output on the whole picture."""
    composite: Tensor
    """That output in the hole, and what was known outside."""


class PicEC(nn.Module):
    """Edge and colour paths in parallel, then completion guided by both.

    Every method takes the `known` layers of `picec.guides.inputs`, and the boolean `hole`.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.edge, self.color, self.completion = architecture.generators()
        self.trained: set[str] = set()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def edges(self, known: Layers, hole: Tensor) -> Prediction:
        """Equations 6 and 7. The raw prediction is logits."""
        logits = self.edge(known.image, known.edges, hole)
        drawn = self.architecture.draw_edges(logits)
        return Prediction(logits, torch.where(hole, drawn, known.edges))

    def colors(self, known: Layers, hole: Tensor) -> Prediction:
        """Equations 14 and 15."""
        colors = self.color(known.image, known.colors, hole)
        return Prediction(colors, torch.where(hole, colors.clamp(0, 1), known.colors))

    def image(self, known: Layers, edges: Tensor, colors: Tensor, hole: Tensor) -> Prediction:
        """Equations 22 and 23, from the composite maps."""
        shown = self.architecture.paths
        maps = [
            x if path in shown else 0 * x for path, x in zip(PATHS, (edges, colors), strict=True)
        ]
        image = self.completion(known.image, torch.cat(maps, dim=1), hole)
        return Prediction(image, torch.where(hole, image.clamp(0, 1), known.image))

    def forward(self, known: Layers, hole: Tensor, strokes: Tensor | None = None) -> Layers:
        """The composite image, with the maps that guided it. `strokes` are a user's."""
        edges, colors = self.edges(known, hole).composite, self.colors(known, hole).composite
        if strokes is not None:
            lines, line_opacity, paint, paint_opacity = strokes.split([1, 1, 3, 1], dim=1)
            edges, colors = edges.lerp(lines, line_opacity), colors.lerp(paint, paint_opacity)
        return Layers(self.image(known, edges, colors, hole).composite, edges, colors)


def stack_inputs(network: nn.Module, *planes: Tensor) -> Tensor:
    """Join `planes` as channels, in the dtype and layout of the `network`'s weights."""
    dtype = next(network.parameters()).dtype
    pixels = [plane.permute(0, 2, 3, 1).to(dtype) for plane in planes]
    return torch.cat(pixels, dim=-1).permute(0, 3, 1, 2)
