"""Between a user's pixels, of any type and number of channels, and the networks' float RGB."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from picec.errors import InputError
from picec.inference.regions import WHOLE, Region, regions
from picec.inference.runner import Damaged
from picec.inference.steering import drawing, is_whole_map, strokes
from picec.utils.arrays import cast, size_text


class Canvas:
    """`pixels` (H, W, 1 to 4) with a boolean `hole`. NaN and masked values are missing too.

    Alpha or black ink is filled as a grey picture of its own. Only the surroundings of the holes
    are converted, unless `whole` is set. `edges` and `colors` are the user's drawings.
    """

    def __init__(
        self,
        pixels: np.ndarray,
        hole: np.ndarray | None,
        whole: bool = False,
        edges: Any = None,
        colors: Any = None,
    ) -> None:
        self.pixels = np.ma.getdata(pixels)
        self.hole = _all_missing(pixels, hole)
        drawings = [drawing(edges, "edges", pixels.shape), drawing(colors, "colours", pixels.shape)]
        depth = 3 if pixels.shape[-1] >= 3 else 1
        # An edited map must be compared with the one that was saved, which is of the whole photo.
        whole = whole or is_whole_map(drawings[1], self.pixels, self.hole)
        self.regions = [Region(WHOLE, self.hole)] if whole else regions(self.hole)
        self.parts: list[_Part] = []
        for region in self.regions:
            crop, hole = self.pixels[region.window], self.hole[region.window].copy()
            drawn = strokes(crop, hole, *(x if x is None else x[region.window] for x in drawings))
            self.parts.append(_Part(crop[..., :depth], hole, drawn))
            if crop.shape[-1] > depth:
                self.parts.append(_Part(crop[..., depth:], hole))

    def restore(self, fills: Sequence[np.ndarray | None]) -> np.ndarray:
        """A copy of the pixels with the hole taken from `fills`, one for each of the parts."""
        result, pairs = self.pixels.copy(), zip(self.parts, fills, strict=True)
        for window, own in self.regions:
            values = [
                part.values(fill, own)
                for part, fill in islice(pairs, len(self.parts) // len(self.regions))
            ]
            result[window][own] = cast(np.hstack(values), result.dtype)
        return result


class _Part:
    """One or three channels, scaled to [0, 1] by their known values alone."""

    def __init__(
        self, channels: np.ndarray, hole: np.ndarray, drawn: np.ndarray | None = None
    ) -> None:
        planes = [plane[~hole] for plane in np.moveaxis(channels, -1, 0)]
        self.low, self.high = (
            np.array([end(p) for p in planes], float) for end in (np.min, np.max)
        )
        if not np.isfinite([self.low, self.high]).all():
            raise InputError("the image has infinite values outside the mask")
        self.constant = bool((self.low == self.high).all())
        self.grey = all(np.array_equal(planes[0], plane) for plane in planes[1:])
        self.black, self.span = _scale(channels.dtype, self.low.min(), self.high.max())
        if drawn is not None and drawn[..., 5].any():  # the user's colours need not be the photo's
            self.low, self.high = (
                np.minimum(self.low, self.black),
                np.maximum(self.high, self.black + self.span),
            )
            self.constant = False

        known = np.where(hole[..., None], planes[0][0], channels)
        unit = np.subtract(known, self.black, dtype=np.result_type(known.dtype, np.float32))
        unit /= self.span
        rgb = np.broadcast_to(unit, (*hole.shape, 3))
        self.damaged = Damaged(np.require(rgb, np.float32, ["C", "W"]), hole, drawn)

    def values(self, fill: np.ndarray | None, where: np.ndarray) -> np.ndarray:
        """The values at `where` in the user's units. None stands for a constant part."""
        unit = (self.damaged.image if fill is None else fill)[where][:, :3]
        if self.grey:
            unit = unit.mean(axis=-1, keepdims=True)
        return np.clip(unit.astype(float) * self.span + self.black, self.low, self.high)


def _scale(dtype: np.dtype, low: float, high: float) -> tuple[float, float]:
    """Black, and the distance to white. Only bytes and ordinary floats have them by convention."""
    if dtype == np.uint8:
        return 0.0, 255.0
    if low >= 0 and 0.1 < high <= 1:
        return 0.0, 1.0
    return float(low), float(high - low) or 1.0


def _all_missing(pixels: np.ndarray, hole: np.ndarray | None) -> np.ndarray:
    if not pixels.size:
        raise InputError("the image is empty")
    if hole is None:
        hole = np.zeros(pixels.shape[:2], bool)
    if hole.shape != pixels.shape[:2]:
        raise InputError(
            f"the mask is {size_text(hole.shape)} but the image is {size_text(pixels.shape)}"
        )
    if np.ma.is_masked(pixels):
        hole = hole | np.ma.getmaskarray(pixels).any(axis=-1)
    if pixels.dtype.kind == "f":
        hole = hole | np.isnan(np.ma.getdata(pixels)).any(axis=-1)
    if hole.all():
        raise InputError("the mask hides the whole image; white marks what is missing")
    return hole
