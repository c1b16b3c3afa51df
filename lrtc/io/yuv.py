"""Headerless planar video. The channels stay Y, U and V, with the chroma repeated to full size."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from lrtc.io.planes import Layout, first_of_each, sharing
from lrtc.io.stored import Options, Stored, cannot_hold
from lrtc.pieces.lazy import Box, Lazy, frames, reshaped
from picec.errors import InputError
from picec.io.atomic import atomic_write


def _layout(pixel_format: str) -> Layout:
    if not re.fullmatch(r"(gray|yuv42[02]p|yuv444p)(1[026]le)?", pixel_format):
        raise InputError(
            "the pixel format is gray or one of yuv420p, yuv422p, yuv444p, "
            f"perhaps followed by 10le, 12le or 16le, not {pixel_format}"
        )
    return Layout(pixel_format, matrix=None)


def _widen(step: tuple[int, int], missing: np.ndarray) -> np.ndarray:
    """Chroma that a hole touches is suspect. Among scattered pixels that would leave none."""
    missing = np.broadcast_to(missing, (*missing.shape[:2], 3, missing.shape[3]))
    shared = sharing(missing[:, :, 1:], step)
    chroma = first_of_each(missing[:, :, 1:], step) if shared is None else shared
    return np.concatenate([missing[:, :, :1], chroma], axis=2)


def read(path: Path, options: Options) -> Stored:
    if options.size is None:
        raise InputError("raw video does not state its size; give it as --size WIDTHxHEIGHT")
    (width, height), layout = options.size, _layout(options.pixel_format)
    sizes = [(-(-height // rows), -(-width // columns)) for rows, columns in layout.steps]
    frame = np.dtype([(f"plane{at}", layout.dtype, size) for at, size in enumerate(sizes)])
    count, rest = divmod(path.stat().st_size, frame.itemsize)
    if rest or not count:
        raise InputError(
            f"its length is no whole number of {width}x{height} {layout.pixel_format} frames"
        )

    def pixels(index: int, box: Box) -> np.ndarray:
        record = np.memmap(path, frame, "r", index * frame.itemsize, 1)
        planes = [np.asarray(record[f"plane{at}"][0]) for at in range(len(sizes))]
        return layout.pixels(planes, *box[:2])[:, :, box[2]]

    def part(box: Box) -> np.ndarray:
        return np.moveaxis(np.stack([pixels(at, box) for at in range(count)[box[3]]]), 0, -1)

    values = Lazy((height, width, len(sizes), count), layout.dtype, part, (3, 0, 1, 2))
    if len(sizes) == 1:
        return Stored(reshaped(values, (height, width, count)), layout)
    return Stored(values, layout, widen=partial(_widen, layout.step))


def _layout_for(stored: Stored, options: Options) -> Layout:
    return stored.details if isinstance(stored.details, Layout) else _layout(options.pixel_format)


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    values = stored.values
    if stored.layer == "uncertainty":
        raise cannot_hold(stored)
    if values.dtype != _layout_for(stored, options).dtype or (
        values.ndim == 4 and not isinstance(stored.details, Layout)
    ):
        raise InputError("raw video takes grey frames of its bit depth, or another .yuv file's")
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    layout, values = _layout_for(stored, options), stored.values
    with atomic_write(path) as file:
        for pixels in frames(values if values.ndim > 2 else reshaped(values, (*values.shape, 1))):
            if pixels.ndim == 2:
                neutral = np.full_like(pixels, 2 ** (layout.bits - 1))
                pixels = np.dstack([pixels, neutral, neutral][: len(layout.steps)])
            file.writelines(plane.tobytes() for plane in layout.planes(pixels))
