"""A user's picture and its holes, as the parts that the networks fill."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from picec.errors import InputError
from picec.inference.encodings import Encoding, Labels, Scale, label_values, sample, scales
from picec.inference.pictures import Damaged
from picec.inference.regions import Region, Window, regions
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

    def paste(self, image: np.ndarray, pixels: np.ndarray) -> None:
        """The filled `image` into the user's `pixels` of the window."""
        values = self.encoding.decode(image, self.where)
        exact = values.dtype == pixels.dtype
        pixels[..., self.channels][self.where] = values if exact else cast(values, pixels.dtype)


class Canvas:
    """`pixels` (H, W, 1 to 4) with a boolean `hole`. NaN and masked values are missing too.

    Alpha or black ink is filled as a grey picture of its own. Only the surroundings of the holes
    are converted. `edges` and `colors` are the user's drawings. Each `seed` gives another fill;
    it is a number, or an array (H, W) of them that gives each hole its own.
    """

    def __init__(
        self,
        pixels: np.ndarray,
        hole: np.ndarray | None,
        whole: bool = False,
        edges: Any = None,
        colors: Any = None,
        seed: int | np.ndarray = 0,
    ) -> None:
        self.pixels = np.ma.getdata(pixels)
        self.hole = _all_missing(pixels, hole)
        self.edges, self.colors = (
            None if source is None else Drawing(source, what, self.pixels, self.hole)
            for source, what in ((edges, "edges"), (colors, "colours"))
        )
        self.seeds = np.asarray(seed)
        if self.seeds.dtype.kind not in "ui" or self.seeds.min() < 0:
            raise InputError("the seed must be a whole number from 0 up")
        self.depth = 3 if pixels.shape[-1] >= 3 else 1

    @cached_property
    def regions(self) -> list[Region]:
        return regions(self.hole)

    def parts(self, region: Region) -> list[Part]:
        window, own = region
        crop, hole = self.pixels[window], self.hole[window].copy()
        seeds = np.broadcast_to(self.seeds, self.hole.shape)[window]
        drawn, parts = sketch(self.edges, self.colors, window, hole), []
        for channels in (slice(self.depth), slice(self.depth, None))[
            : 1 + (crop.shape[2] > self.depth)
        ]:
            painted = drawn is not None and drawn.painted[own].any()
            for encoding, where in self._encodings(
                crop[..., channels], hole, own, channels, painted
            ):
                image = _rgb(encoding, crop[..., channels], hole)
                for seed in np.unique(seeds[where]).tolist():
                    damaged = Damaged(image, hole, drawn, own, seed)
                    parts.append(Part(damaged, encoding, channels, window, where & (seeds == seed)))
            drawn = None
        return parts

    def rgb(self) -> np.ndarray:
        """The whole picture as the networks would see it."""
        colors = self.pixels[..., : self.depth]
        return _rgb(Scale.of(colors[~self.hole]), colors, self.hole)

    def _encodings(
        self, crop: np.ndarray, hole: np.ndarray, own: np.ndarray, channels: slice, painted: bool
    ) -> Sequence[tuple[Encoding, np.ndarray]]:
        dabbed = painted and not (self.colors and self.colors.whole)
        if dabbed:  # a dab is a colour of the photo as it is seen, not of the hole's surroundings
            ends = np.quantile(self._overview, (0.001, 0.999), method="nearest")
            [*_, (local, _)] = scales(crop, hole, own)
            values = np.array([*ends, local.low.min(), local.high.max()]).astype(crop.dtype)
            return [(Scale.of(values[:, None]).for_paint(self._grey), own)]
        if (
            self._labelled[bool(channels.start)]
            and (values := label_values(crop, hole)) is not None
        ):
            return [(Labels(crop, hole, values), own)]
        found = scales(crop, hole, own)
        return [(s.for_paint(self._grey), where) for s, where in found] if painted else found

    @cached_property
    def _labelled(self) -> list[bool]:
        """For the colours, and for any further channel: whether the whole picture has labels."""
        step = max(1, self.hole.size // OVERVIEW**2)
        # Pairs of rows, since neighbours tell labels from noise.
        rows = np.arange(len(self.hole)) // 2 % step == 0
        groups = np.split(self.pixels[rows], [self.depth], axis=2)
        return [x.size > 0 and label_values(x, self.hole[rows]) is not None for x in groups]

    @cached_property
    def _overview(self) -> np.ndarray:
        known = sample(self.pixels[..., : self.depth][~self.hole])
        return np.nan_to_num(known.astype(float))

    @cached_property
    def _grey(self) -> bool:
        """Judged from all of the photo: red is red in a white corner of a colour picture."""
        first, *others = np.moveaxis(self.pixels[..., : self.depth], 2, 0)
        return all(((first == other) | self.hole).all() for other in others)


def _rgb(encoding: Encoding, channels: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """With one known colour all over the hole, whatever lay there."""
    image = np.require(np.broadcast_to(encoding.encode(channels), (*hole.shape, 3)), "f4", "CW")
    image[hole] = image[np.unravel_index(hole.argmin(), hole.shape)]
    return image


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
    return np.ascontiguousarray(hole)
