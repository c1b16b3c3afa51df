"""NumPy arrays, PIL images and torch tensors as batches of (H, W, C) pixels, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image

from picec.errors import InputError
from picec.io.mask_reading import as_hole
from picec.io.metadata import safe_info
from picec.utils.arrays import as_array, pil_pixels, to_pil
from picec.utils.containers import like

MAX_CHANNELS = 4


class Batch:
    """A user's image, or batch of images, as `cases` of pixels (H, W, C) and a hole (H, W)."""

    def __init__(self, image: Any, mask: Any) -> None:
        self.source = image
        array = pil_pixels(image) if isinstance(image, Image.Image) else as_array(image)
        self.shape = array.shape
        if array.ndim not in (2, 3, 4):
            raise InputError(f"an image has 2 or 3 axes and a batch 4, not the shape {self.shape}")
        array = array[None, ..., None] if array.ndim == 2 else array[(None,) * (4 - array.ndim)]
        first, last = array.shape[1] <= MAX_CHANNELS, array.shape[3] <= MAX_CHANNELS
        if not (first or last):
            raise InputError(
                f"the shape {self.shape} has more than {MAX_CHANNELS} channels; try lrtc.complete"
            )
        # Only a picture of four pixels or fewer across leaves the layout to its library's custom.
        by_custom = isinstance(image, torch.Tensor) and len(self.shape) > 2
        self.channels_first = by_custom if first and last else first
        self.pixels = np.moveaxis(array, 1, 3) if self.channels_first else array
        holes = [None] * len(array) if mask is None else self._holes(as_hole(mask))
        self.cases = list(zip(self.pixels, holes, strict=True))

    def _holes(self, hole: np.ndarray) -> Sequence[np.ndarray | None]:
        count, height, width, _ = self.pixels.shape
        if hole.ndim == 2:
            return [hole] * count
        if hole.ndim == 3:  # one mask for each image, or one mask with channels
            hole = hole[:, None] if len(hole) == count > 1 else hole[None]
        if hole.ndim == 4 and len(hole) in (1, count):
            for axis in (1, 3) if self.channels_first else (3, 1):
                merged = hole.any(axis)
                if hole.shape[axis] <= MAX_CHANNELS and merged.shape[1:] == (height, width):
                    return list(np.broadcast_to(merged, (count, height, width)))
        raise InputError(f"the mask's shape does not fit an image of shape {self.shape}")

    def restore(self, results: Sequence[np.ndarray]) -> Any:
        """New pixels for each case, in the kind and layout that came in."""
        pixels = np.stack(results, dtype=self.pixels.dtype)
        if isinstance(self.source, Image.Image):
            image = to_pil(pixels[0], cmyk=self.source.mode == "CMYK")
            image.info = safe_info(self.source)
            return image
        array = np.moveaxis(pixels, 3, 1) if self.channels_first else pixels
        return like(self.source, array.reshape(self.shape))
