"""An ordinary picture, whose channels are the bands."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lrtc.io.stored import Options, Stored, cannot_hold
from picec.errors import InputError
from picec.io.grids import grid_of
from picec.io.picture import Picture
from picec.io.reading import read_picture
from picec.io.writing import write_picture


@dataclass
class Single:
    picture: Picture


def read(path: Path, options: Options) -> Stored:
    picture = read_picture(path)
    return Stored(picture.pixels, Single(picture), grid=grid_of(path))


def _pixels(stored: Stored) -> np.ndarray:
    pixels = np.atleast_3d(stored.values)
    if stored.layer == "filled":
        bands = pixels.reshape(*pixels.shape[:2], -1)
        return bands[..., :1] if (bands == bands[..., :1]).all() else pixels
    return pixels


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    pixels = _pixels(stored)
    if pixels.ndim > 3 and stored.layer != "uncertainty":
        raise InputError("a picture holds one frame; write a video such as a .mkv, or a folder")
    if pixels.ndim > 3 or pixels.shape[2] > 4 or pixels.dtype not in ("u1", "u2"):
        raise cannot_hold(stored)
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    pixels = _pixels(stored)
    own = isinstance(stored.details, Single) and not stored.layer
    source = stored.details.picture if own else Picture(pixels)
    write_picture(replace(source, pixels=pixels), path)
