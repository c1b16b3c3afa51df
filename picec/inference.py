"""Inpainting with a trained model."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
import torch

from picec.canvas import Canvas
from picec.device import pick_device
from picec.errors import InputError
from picec.kinds import Batch
from picec.networks.model import GENERATORS
from picec.regions import fill_large, fits_one_pass
from picec.runner import Damaged, Runner
from picec.weights import load_model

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
    has the image's kind, type and layout, and its known pixels unchanged.
    """

    def __init__(self, runner: Runner) -> None:
        self.runner = runner

    @classmethod
    def load(
        cls,
        weights: str | Path | None = None,
        device: str | torch.device | None = None,
        *,
        fast: bool = True,
    ) -> Self:
        """From a weight file or a training run, by default the shipped model on a GPU if any.

        `fast=False` runs the networks as they were trained, in float32.
        """
        model = load_model(weights)
        if untrained := [name for name in GENERATORS if name not in model.trained]:
            raise InputError(
                f"{weights} has no trained {' or '.join(untrained)} generator; "
                f"go on with picec-train init=... stages=[{','.join(untrained)}]"
            )
        return cls(Runner(model, pick_device(device), fast))

    def __call__(self, image: ImageT, mask: Any = None) -> ImageT:
        batch = Batch(image, mask)
        canvases = [Canvas(*case) for case in zip(batch.pixels, batch.holes, strict=True)]
        return batch.restore(np.stack(self.fill(canvases), dtype=batch.pixels.dtype))

    def with_maps(self, image: ImageT, mask: Any = None) -> Inpainted[ImageT]:
        """One image's result, with the edge and colour maps that guided it."""
        batch = Batch(image, mask)
        if len(batch.pixels) != 1:
            raise InputError("with_maps takes one image, not a batch")
        canvas = Canvas(batch.pixels[0], batch.holes[0], whole=True)
        fills = self._run([part.damaged for part in canvas.parts], with_maps=True)
        result = batch.restore(canvas.restore(fills)[None])
        return Inpainted(result, fills[0][..., 3], fills[0][..., 4:])

    def fill(self, canvases: Sequence[Canvas]) -> list[np.ndarray]:
        """The repaired pixels of each canvas. Those of one size share a pass of the networks."""
        needed = [part.damaged for canvas in canvases for part in canvas.parts if not part.constant]
        fills = iter(self._run(needed, with_maps=False))
        return [
            canvas.restore([None if part.constant else next(fills) for part in canvas.parts])
            for canvas in canvases
        ]

    def _run(self, pictures: Sequence[Damaged], with_maps: bool) -> list[np.ndarray]:
        small = {i: picture for i, picture in enumerate(pictures) if fits_one_pass(picture.hole)}
        done = dict(zip(small, self.runner(list(small.values())), strict=True))
        return [
            done[i] if i in done else fill_large(self.runner, picture, with_maps)
            for i, picture in enumerate(pictures)
        ]


@cache
def shipped() -> Inpainter:
    return Inpainter.load()


def inpaint(image: ImageT, mask: Any = None) -> ImageT:
    """Fill what `mask` marks in `image` with the shipped model. See `Inpainter`."""
    return shipped()(image, mask)
