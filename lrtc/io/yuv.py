"""Headerless planar video. The channels stay Y, U and V, with the chroma repeated to full size."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from lrtc.io.stored import Options, Stored
from lrtc.problem.limits import check_size
from picec.errors import InputError
from picec.io.atomic import atomic_write
from picec.utils.arrays import cast

SUBSAMPLING = {"yuv420p": (2, 2), "yuv422p": (1, 2), "yuv444p": (1, 1)}
"""How many rows and columns share one sample of chroma."""


@dataclass
class Planar:
    pixel_format: str

    def __post_init__(self) -> None:
        match = re.fullmatch(r"(gray|yuv42[02]p|yuv444p)(1[026]le)?", self.pixel_format)
        if not match:
            raise InputError(
                f"the pixel format is gray or one of {', '.join(SUBSAMPLING)}, "
                f"perhaps followed by 10le, 12le or 16le, not {self.pixel_format}"
            )
        self.steps = [(1, 1)] + [SUBSAMPLING[match[1]]] * 2 if match[1] != "gray" else [(1, 1)]
        self.dtype = np.dtype("<u2" if match[2] else "u1")
        self.peak = 2 ** int((match[2] or "8")[:2]) - 1

    def planes(self, values: np.ndarray) -> list[np.ndarray]:
        """Each channel at its own size, as (frames, height, width)."""
        planes = []
        for channel, (rows, columns) in zip(np.moveaxis(values, 2, 0), self.steps, strict=True):
            mean = _blocks(channel, rows, columns).mean(axis=(1, 3), dtype=np.float32)
            planes.append(np.moveaxis(cast(mean.clip(0, self.peak), self.dtype), 2, 0))
        return planes


def _blocks(channel: np.ndarray, rows: int, columns: int) -> np.ndarray:
    height, width, frames = channel.shape
    padded = np.pad(channel, ((0, -height % rows), (0, -width % columns), (0, 0)), "edge")
    return padded.reshape(len(padded) // rows, rows, -1, columns, frames)


def _repeated(plane: np.ndarray, step: tuple[int, int], size: tuple[int, ...]) -> np.ndarray:
    return plane.repeat(step[0], 0).repeat(step[1], 1)[: size[0], : size[1]]


def _widen(layout: Planar, missing: np.ndarray) -> np.ndarray:
    """Chroma that a hole touches is suspect. Among scattered pixels that would leave none."""
    missing = missing.copy()
    for channel, step in zip(np.moveaxis(missing, 2, 0), layout.steps, strict=True):
        blocks = _blocks(channel, *step)
        touched, first = blocks.any(axis=(1, 3)), blocks[:, 0, :, 0]
        lost = touched if (~touched).sum() > 0.9 * (~first).sum() else first
        channel[:] = _repeated(np.asarray(lost), step, channel.shape)
    return missing


def read(path: Path, options: Options) -> Stored:
    if options.size is None:
        raise InputError("raw video does not state its size; give it as --size WIDTHxHEIGHT")
    (width, height), layout = options.size, Planar(options.pixel_format)
    sizes = [(-(-height // rows), -(-width // columns)) for rows, columns in layout.steps]
    frame = np.dtype([(f"plane{at}", layout.dtype, size) for at, size in enumerate(sizes)])
    frames, rest = divmod(path.stat().st_size, frame.itemsize)
    if rest or not frames:
        raise InputError(
            f"its length is no whole number of {width}x{height} {layout.pixel_format} frames"
        )
    check_size((height, width, len(sizes), frames))
    video = np.fromfile(path, frame)
    channels = [
        _repeated(np.moveaxis(video[f"plane{at}"], 0, 2), step, (height, width))
        for at, step in enumerate(layout.steps)
    ]
    if len(channels) == 1:
        return Stored(channels[0], layout)
    return Stored(np.stack(channels, axis=2), layout, widen=partial(_widen, layout))


def _layout(stored: Stored, options: Options) -> Planar:
    return stored.details if isinstance(stored.details, Planar) else Planar(options.pixel_format)


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    values = stored.values
    grey = values.ndim < 4 and values.dtype == _layout(stored, options).dtype
    if not (grey or isinstance(stored.details, Planar)):
        raise InputError("raw video takes grey frames of its bit depth, or another .yuv file's")
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    layout, values = _layout(stored, options), np.atleast_3d(stored.values)
    if values.ndim == 3:
        neutral = np.full_like(values, (layout.peak + 1) // 2)
        values = np.stack([values, neutral, neutral][: len(layout.steps)], axis=2)
    with atomic_write(path) as file:
        for planes in zip(*layout.planes(values), strict=True):
            file.writelines(plane.tobytes() for plane in planes)
