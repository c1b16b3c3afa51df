"""PIC-EC's three generators as one model, whatever their architecture."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from picec.errors import InputError
from picec.guides.inputs import Layers

GENERATORS = ("edge", "color", "completion")
PATHS = GENERATORS[:2]
SIDE_MULTIPLE = 16
"""The sides of the networks' inputs must be multiples of this."""


@dataclass
class Architecture:
    """The base of every `model`: a dataclass of plain values with `network` or `generators`."""

    name: ClassVar[str] = "custom"
    paths: Sequence[str] = field(default=PATHS, kw_only=True)
    """The maps that G3 is shown. Leaving one out is an ablation."""

    def __post_init__(self) -> None:
        if not set(self.paths) <= set(PATHS):
            raise InputError(f"model.paths must be among {PATHS}, not {self.paths}")
        self.paths = tuple(path for path in PATHS if path in self.paths)

    def network(self, inputs: int, outputs: int) -> nn.Module:
        """A network from (N, inputs, H, W) to (N, outputs, H, W), with no last activation."""
        raise InputError(f"model: {type(self).__name__} must define network(inputs, outputs)")

    def generators(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        """Three modules of `(image, maps, hole)`: float32 edge logits, colours and an image."""
        return (
            Generator(self.network(5, 1)),
            Generator(self.network(7, 3), corrects=1),
            Generator(self.network(8, 3), corrects=0),
        )

    def draw_edges(self, logits: Tensor) -> Tensor:
        """G1's logits as a map in [0, 1], where more than one half is an edge."""
        return logits.sigmoid()


class Generator(nn.Module):
    """A plain network as a generator. In the hole, it is added to the input that it `corrects`."""

    def __init__(self, network: nn.Module, corrects: int | None = None) -> None:
        super().__init__()
        self.network, self.corrects = network, corrects

    def forward(self, image: Tensor, maps: Tensor, hole: Tensor) -> Tensor:
        # Contiguous, since a network that was not written for channels-last may call `view`.
        output = self.network(stack_inputs(self, image, maps, hole).contiguous()).float()
        shape = (len(hole), 1 if self.corrects is None else 3, *hole.shape[2:])
        if output.shape != shape:
            raise InputError(f"model: the network gives {tuple(output.shape)} in place of {shape}")
        return output if self.corrects is None else (image, maps)[self.corrects] + hole * output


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

    def forward(self, known: Layers, hole: Tensor) -> Layers:
        """The composite image, with the maps that guided it."""
        edges, colors = self.edges(known, hole).composite, self.colors(known, hole).composite
        return Layers(self.image(known, edges, colors, hole).composite, edges, colors)


def stack_inputs(network: nn.Module, *planes: Tensor) -> Tensor:
    """Join `planes` as channels, in the dtype and layout of the `network`'s weights."""
    dtype = next(network.parameters()).dtype
    pixels = [plane.permute(0, 2, 3, 1).to(dtype) for plane in planes]
    return torch.cat(pixels, dim=-1).permute(0, 3, 1, 2)
