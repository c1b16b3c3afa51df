"""A user's picture and its holes, as the parts that the networks fill."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from picec.errors import InputError
from picec.inference.encodings import Encoding, Labels, Scale, label_values, scales
from picec.inference.pictures import Damaged
from picec.inference.regions import WHOLE, Region, Window, regions
from picec.inference.steering import Drawing, sketch
from picec.utils.arrays import cast, size_text

OVERVIEW = 512
"""A large picture is judged as a whole from about as many pixels as a square of this side has."""


class Part(NamedTuple):
    """What one fill of `damaged` stands for: some `channels` of the pixels `where`."""

    damaged: Damaged
    encoding: Encoding
    channels: slice
    window: Window
    where: np.ndarray
    """Boolean, within the window."""
    missing: np.ndarray | None
    """Which values of those pixels are missing, if not all are."""

    def paste(self, image: np.ndarray, pixels: np.ndarray) -> None:
        """The filled `image` into the user's `pixels` of the window."""
        values = self.encoding.decode(image, self.where)
        values = values if values.dtype == pixels.dtype else cast(values, pixels.dtype)
        target = pixels[..., self.channels]
        if self.missing is not None:
            values = np.where(self.missing[self.where], values, target[self.where])
        target[self.where] = values


class Canvas:
    """`pixels` (H, W, C) with a boolean `hole`. NaN and masked values are missing too.

    Each channel past the colours is filled as a grey picture. Only the surroundings of the holes
    are converted. `edges` and `colors` are the user's drawings. Each `seed` gives another fill;
    it is a number, or an array (H, W) of them that gives each hole its own.
    """

    def __init__(
        self,
        pixels: np.ndarray,
        hole: np.ndarray | None,
        *,
        edges: Any = None,
        colors: Any = None,
        seed: int | np.ndarray = 0,
    ) -> None:
        self.pixels = np.ma.getdata(pixels)
        self.hole, self._missing = _all_missing(pixels, hole)
        self.edges, self.colors = (
            None if source is None else Drawing(source, what, self.pixels, self.hole)
            for source, what in ((edges, "edges"), (colors, "colours"))
        )
        self.seeds = np.asarray(seed)
        if self.seeds.dtype.kind not in "ui" or self.seeds.min() < 0:
            raise InputError("the seed must be a whole number from 0 up")
        self.depth = 3 if pixels.shape[-1] >= 3 else 1
        others = range(self.depth, pixels.shape[-1])
        self._groups = [slice(self.depth), *(slice(index, index + 1) for index in others)]

    @cached_property
    def regions(self) -> list[Region]:
        return regions(self.hole)

    def parts(self, regions: Sequence[Region]) -> list[Part]:
        return [part for region in regions for part in self._parts(*region)]

    def _parts(self, window: Window, own: np.ndarray) -> Iterator[Part]:
        hole = self.hole[window].copy()
        seeds = np.broadcast_to(self.seeds, self.hole.shape)[window]
        drawn = sketch(self.edges, self.colors, window, hole)
        for channels, labelled in zip(self._groups, self._labelled, strict=True):
            crop = self.pixels[window][..., channels]
            missing = None if self._missing is None else self._missing[window][..., channels]
            if drawn and drawn.painted[own].any():
                encodings = self._scales_for_paint(crop, hole, own)
            elif labelled and (values := label_values(crop, hole)) is not None:
                encodings = [(Labels(crop, hole, values), own)]
            else:
                encodings = [*scales(crop, hole, own)]
            for encoding, where in encodings:
                image = _rgb(encoding, crop, hole)
                for seed in np.unique(seeds[where]).tolist():
                    damaged = Damaged(image, hole, drawn, own, seed)
                    yield Part(
                        damaged, encoding, channels, window, where & (seeds == seed), missing
                    )
            drawn = None  # drawings are for the colours alone

    def plain_parts(self) -> Iterator[Part]:
        """The whole picture on one scale, with no limit on the fill but black and white."""
        for channels in self._groups:
            values = self.pixels[..., channels]
            scale = Scale.of(values[~self.hole])
            damaged = Damaged(_rgb(scale, values, self.hole), self.hole)
            missing = None if self._missing is None else self._missing[..., channels]
            yield Part(damaged, scale.unlimited(scale.grey), channels, WHOLE, self.hole, missing)

    def _scales_for_paint(
        self, crop: np.ndarray, hole: np.ndarray, own: np.ndarray
    ) -> list[tuple[Encoding, np.ndarray]]:
        found = scales(crop, hole, own)
        if self.colors and not self.colors.whole and crop.dtype != np.uint8:
            # A dab is a colour of the photo as it is seen. A saved map has its hole's own scale.
            local = found[-1][0]
            ends = np.array([*self._range, local.low.min(), local.high.max()], float)
            found = [(Scale.of(ends[:, None]), own)]
        return [(scale.unlimited(self._grey), where) for scale, where in found]

    @cached_property
    def _overview(self) -> tuple[np.ndarray, np.ndarray]:
        """Some rows of pixels and hole. In pairs, as neighbours tell labels from noise."""
        rows = np.arange(len(self.hole)) // 2 % max(1, self.hole.size // OVERVIEW**2) == 0
        rows[self.hole.all(axis=1).argmin()] = True
        return self.pixels[rows], self.hole[rows]

    @cached_property
    def _labelled(self) -> list[bool]:
        pixels, hole = self._overview
        return [label_values(pixels[..., group], hole) is not None for group in self._groups]

    @cached_property
    def _range(self) -> np.ndarray:
        pixels, hole = self._overview
        known = np.nan_to_num(pixels[..., : self.depth][~hole].astype(float))
        return np.quantile(known, (0.001, 0.999), method="nearest")

    @cached_property
    def _grey(self) -> bool:
        """Judged from all of the photo: red is red in a white corner of a colour picture."""
        first, *others = np.moveaxis(self.pixels[..., : self.depth], 2, 0)
        return all(((first == other) | self.hole).all() for other in others)


def _rgb(encoding: Encoding, channels: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """With one known colour all over the hole, whatever lay there."""
    image = np.require(
        np.broadcast_to(encoding.encode(channels), (*hole.shape, 3)), "f4", ["C", "W"]
    )
    image[hole] = image[np.unravel_index(hole.argmin(), hole.shape)]
    return image


def _all_missing(
    pixels: np.ndarray, hole: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The pixels that lack a value; and the values themselves, if NaN or `numpy.ma` marks any."""
    if not pixels.size:
        raise InputError("the image is empty")
    if hole is None:
        hole = np.zeros(pixels.shape[:2], bool)
    if hole.shape != pixels.shape[:2]:
        raise InputError(
            f"the mask is {size_text(hole.shape)} but the image is {size_text(pixels.shape)}"
        )
    missing = np.ma.getmask(pixels)
    if pixels.dtype.kind == "f":
        missing = missing | np.isnan(np.ma.getdata(pixels))
    each = missing | hole[..., None] if missing.any() else None
    hole = hole if each is None else each.any(axis=-1)
    if hole.all():
        raise InputError("the mask hides the whole image; white marks what is missing")
    return np.ascontiguousarray(hole), each
