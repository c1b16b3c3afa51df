"""An ordinary picture, whose channels are the bands."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lrtc.io.stored import Options, Stored, cannot_hold
from picec.io.reading import Picture, read_picture
from picec.io.writing import write_picture


@dataclass
class Single:
    picture: Picture


def read(path: Path, options: Options) -> Stored:
    picture = read_picture(path)
    return Stored(picture.pixels, Single(picture))


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    pixels = np.atleast_3d(stored.values)
    deep_grey = isinstance(stored.details, Single) and pixels.dtype == "i4"
    if pixels.ndim > 3 or pixels.shape[2] > 4 or not (pixels.dtype in ("u1", "u2") or deep_grey):
        raise cannot_hold(stored)
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    pixels = np.atleast_3d(stored.values)
    source = stored.details.picture if isinstance(stored.details, Single) else Picture(pixels)
    write_picture(replace(source, pixels=pixels), path)
