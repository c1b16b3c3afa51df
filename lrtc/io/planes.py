"""A frame's stored planes, and the pixels that they stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import cv2
import numpy as np

from picec.utils.arrays import cast

SUBSAMPLING = {
    "420": (2, 2),
    "422": (1, 2),
    "444": (1, 1),
    "440": (2, 1),
    "411": (1, 4),
    "410": (4, 4),
}
"""How many rows and columns share one sample of chroma."""
PLANAR = re.compile(r"(?:yuv[aj]?(4\d\d)p|gbra?p|gray)(?:(\d+)le)?")
PACKED = {"rgb24": (3, 8), "rgba": (4, 8), "rgb48le": (3, 16), "rgba64le": (4, 16)}
"""Channels and bits."""
BT709, UNSPECIFIED = 1, 2
LUMA = {BT709: (0.2126, 0.0722), 4: (0.30, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
"""The weights of red and blue, by the matrix's number in H.273. Any other counts as BT.601."""


@dataclass(frozen=True)
class Layout:
    """Pixels are grey, RGB or RGBA, over the whole range of a byte or a word.

    Going to pixels and back is exact but for rounding, which FFmpeg's fast conversions are not.
    """

    pixel_format: str
    """FFmpeg's name: one of `PLANAR` or `PACKED`."""
    matrix: int | None = UNSPECIFIED
    """With None, the pixels' channels are the planes as they are."""
    full_range: bool = False

    @cached_property
    def steps(self) -> list[tuple[int, int]]:
        name = self.pixel_format
        if name in PACKED:
            return [(1, 1)] * PACKED[name][0]
        chroma = SUBSAMPLING[self._parts[1] or "444"]
        alpha = [(1, 1)] * name.startswith(("yuva", "gbra"))
        return [(1, 1)] if name.startswith("gray") else [(1, 1), chroma, chroma, *alpha]

    @cached_property
    def bits(self) -> int:
        name = self.pixel_format
        return PACKED[name][1] if name in PACKED else int(self._parts[2] or 8)

    @property
    def dtype(self) -> np.dtype:
        return np.dtype("u1" if self.bits <= 8 else "<u2")

    @property
    def is_yuv(self) -> bool:
        return self.pixel_format.startswith("yuv")

    @property
    def step(self) -> tuple[int, int]:
        return max(self.steps)

    @property
    def _parts(self) -> re.Match[str]:
        match = PLANAR.fullmatch(self.pixel_format)
        assert match, self.pixel_format
        return match

    @cached_property
    def _encoding(self) -> np.ndarray:
        """The affine map from pixels to samples, in homogeneous coordinates."""
        count, peak, top = len(self.steps), 2**self.bits - 1, np.iinfo(self.dtype).max
        if self.matrix is None:
            return np.eye(count + 1)
        encoding = np.diag([peak / top] * count + [1])
        if self.is_yuv:
            red, blue = LUMA.get(self.matrix, (0.299, 0.114))
            luma, unit = np.array([red, 1 - red - blue, blue]), 2 ** (self.bits - 8)
            chroma = (np.eye(3)[[2, 0]] - luma) / [[2 - 2 * blue], [2 - 2 * red]]
            spans = [peak] * 3 if self.full_range else [219 * unit, 224 * unit, 224 * unit]
            encoding[:3, :3] = np.vstack([luma, chroma]) * np.c_[spans] / top
            encoding[:3, -1] = np.array([0 if self.full_range else 16, 128, 128]) * unit
        return encoding

    def aligned(self, rows: slice, columns: slice, size: Sequence[int]) -> tuple[slice, ...]:
        """Widened to whole samples of chroma, in a frame of this size."""
        return tuple(
            slice(part.start // step * step, min(side, -(-part.stop // step) * step))
            for part, step, side in zip((rows, columns), self.step, size, strict=False)
        )

    def cropped(self, planes: list[np.ndarray], rows: slice, columns: slice) -> list[np.ndarray]:
        return [
            plane[
                rows.start // down : -(-rows.stop // down),
                columns.start // across : -(-columns.stop // across),
            ]
            for plane, (down, across) in zip(planes, self.steps, strict=True)
        ]

    def pixels(self, planes: list[np.ndarray], rows: slice, columns: slice) -> np.ndarray:
        """(height, width, channels). Chroma is repeated, so that it spreads no further."""
        outer = self.aligned(rows, columns, (rows.stop, columns.stop))
        size = [part.stop - part.start for part in outer]
        parts = zip(self.cropped(planes, *outer), self.steps, strict=True)
        samples = np.atleast_3d(cv2.merge([_repeated(plane, step, size) for plane, step in parts]))
        if not np.array_equal(self._encoding, np.eye(len(self._encoding))):
            decoding = np.linalg.inv(self._encoding)[:-1]
            samples = cv2.transform(samples, decoding).reshape(samples.shape)
        return samples[rows.start - outer[0].start :, columns.start - outer[1].start :]

    def planes(self, pixels: np.ndarray) -> list[np.ndarray]:
        samples = cv2.transform(np.ascontiguousarray(pixels, np.float32), self._encoding[:-1])
        channels = np.moveaxis(samples.reshape(pixels.shape), 2, 0)
        return [
            cast(_blocks(channel, step).mean(axis=(1, 3)).clip(0, 2**self.bits - 1), self.dtype)
            for channel, step in zip(channels, self.steps, strict=True)
        ]

    def paint(self, planes: list[np.ndarray], pixels: np.ndarray, filled: np.ndarray) -> None:
        """Set the samples of the `filled` pixels, and any chroma that none of its pixels kept."""
        before = self.pixels(planes, *(slice(0, side) for side in filled.shape[:2]))
        touched = filled.any(axis=2)
        renewed = touched | (pixels != before).any(axis=2)
        for index, (plane, new) in enumerate(zip(planes, self.planes(pixels), strict=True)):
            step = self.steps[index]
            if step != (1, 1):
                where = _blocks(renewed, step).all(axis=(1, 3))
            else:
                where = (
                    filled[..., :3].any(axis=2) if self.is_yuv and index < 3 else filled[..., index]
                )
            np.copyto(plane, new, where=where)


def sharing(missing: np.ndarray, step: tuple[int, int]) -> np.ndarray | None:
    """With the pixels whose chroma a hole touches. None for scattered gaps, which touch most."""
    blocks = _blocks(missing, step)
    first = blocks[:, 0, :, 0]
    touched = reduce(np.logical_or, (blocks[:, row, :, column] for row, column in np.ndindex(step)))
    if np.count_nonzero(~touched) <= 0.9 * np.count_nonzero(~first):
        return None
    return _repeated(touched, step, missing.shape)


def _blocks(channel: np.ndarray, step: tuple[int, int]) -> np.ndarray:
    (height, width, *rest), (down, across) = channel.shape, step
    if height % down or width % across:
        margins = [(0, -height % down), (0, -width % across)] + [(0, 0)] * len(rest)
        channel = np.pad(channel, margins, "edge")
    return channel.reshape(len(channel) // down, down, -1, across, *rest)


def _repeated(plane: np.ndarray, step: tuple[int, int], size: Sequence[int]) -> np.ndarray:
    if step == (1, 1):
        return plane
    return plane.repeat(step[1], 1).repeat(step[0], 0)[: size[0], : size[1]]


def first_of_each(missing: np.ndarray, step: tuple[int, int]) -> np.ndarray:
    """Each block of pixels marked as its first pixel is."""
    return _repeated(missing[:: step[0], :: step[1]], step, missing.shape)
