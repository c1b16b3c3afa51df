"""Inpainting with a trained model."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
import torch

from picec.errors import InputError
from picec.inference.batch import Batch
from picec.inference.canvas import Canvas
from picec.inference.multiscale import Pyramid
from picec.inference.runner import Runner
from picec.networks.weights import load_model
from picec.utils.device import pick_device

ImageT = TypeVar("ImageT")


class Inpainted(NamedTuple, Generic[ImageT]):
    image: ImageT
    edges: np.ndarray
    """(H, W) float32: 0 or 1 outside the hole, and between them inside."""
    colors: np.ndarray
    """(H, W, 3) float32 in [0, 1]."""


class Inpainter:
    """A model that is loaded once and called many times.

    An image is a NumPy array, a PIL image or a torch tensor, with 1 to 4 channels first or last,
    or a batch of them. The mask marks what is missing; NaN and `numpy.ma` mark it too. The result
    has the image's kind, type and layout, and its known pixels unchanged. `edges` and `colors`
    are drawings, (H, W) or (H, W, C), that the fill follows.
    """

    def __init__(self, runner: Runner, texture: bool = True) -> None:
        self.runner, self.texture = runner, texture

    @classmethod
    def load(
        cls,
        weights: str | Path | None = None,
        device: str | torch.device | None = None,
        *,
        fast: bool = True,
        texture: bool = True,
    ) -> Self:
        """From a weight file or a training run, by default the shipped model on a GPU if any.

        `fast=False` runs the networks as they were trained, in float32. `texture=False` leaves
        their fill as it is, which is smoother and has the smaller squared error.
        """
        model = load_model(weights)
        needed = (*model.architecture.paths, "completion")
        if untrained := [name for name in needed if name not in model.trained]:
            raise InputError(
                f"{weights} has no trained {' or '.join(untrained)} generator; "
                f"go on with picec-train init=... stages=[{','.join(untrained)}]"
            )
        return cls(Runner(model, pick_device(device), fast), texture)

    def __call__(
        self, image: ImageT, mask: Any = None, *, edges: Any = None, colors: Any = None
    ) -> ImageT:
        batch = Batch(image, mask)
        canvases = [
            Canvas(*case, edges=edges, colors=colors)
            for case in zip(batch.pixels, batch.holes, strict=True)
        ]
        return batch.restore(np.stack(self.fill(canvases), dtype=batch.pixels.dtype))

    def with_maps(
        self, image: ImageT, mask: Any = None, *, edges: Any = None, colors: Any = None
    ) -> Inpainted[ImageT]:
        """One image's result, with the edge and colour maps that guided it."""
        batch = Batch(image, mask)
        if len(batch.pixels) != 1:
            raise InputError("with_maps takes one image, not a batch")
        canvas = Canvas(batch.pixels[0], batch.holes[0], True, edges, colors)
        pixels, *maps = self.fill_with_maps(canvas)
        return Inpainted(batch.restore(pixels[None]), *maps)

    def fill(self, canvases: Sequence[Canvas]) -> list[np.ndarray]:
        """The repaired pixels of each canvas."""
        needed = [part.damaged for canvas in canvases for part in canvas.parts if not part.constant]
        fills = iter(Pyramid(self.runner, self.texture)(needed))
        return [
            canvas.restore([None if part.constant else next(fills) for part in canvas.parts])
            for canvas in canvases
        ]

    def fill_with_maps(self, canvas: Canvas, everywhere: bool = True) -> Inpainted[np.ndarray]:
        """For a canvas that is `whole`. Maps for the hole alone, not `everywhere`, cost nothing."""
        pyramid = Pyramid(self.runner, self.texture, with_maps=True, everywhere=everywhere)
        fills = pyramid([part.damaged for part in canvas.parts])
        return Inpainted(canvas.restore(fills), fills[0][..., 3], fills[0][..., 4:])


@cache
def shipped(device: torch.device | None = None) -> Inpainter:
    return Inpainter.load(device=device)


def inpaint(image: ImageT, mask: Any = None, *, edges: Any = None, colors: Any = None) -> ImageT:
    """Fill what `mask` marks in `image` with the shipped model. See `Inpainter`."""
    return shipped()(image, mask, edges=edges, colors=colors)
