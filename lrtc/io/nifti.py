"""NIfTI-1 and NIfTI-2. Values are in the file's physical units, and axes in its order."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from lrtc.io.stored import Options, Stored, cannot_hold
from lrtc.problem.limits import check_size
from picec.io.atomic import atomic_write
from picec.utils.arrays import cast


@dataclass
class Scan:
    image: Any


def read(path: Path, options: Options) -> Stored:
    image: Any = nibabel.load(path, mmap=False)
    check_size(image.shape)
    return Stored(np.asarray(image.dataobj), Scan(image), ["affine"])


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if stored.values.dtype in ("?", "f2"):
        raise cannot_hold(stored)
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    values = stored.values
    if isinstance(stored.details, Scan):
        source = stored.details.image
        slope, offset = source.dataobj.slope, source.dataobj.inter
        if (slope, offset) != (1, 0):
            values = cast((values - offset) / slope, source.get_data_dtype())
        # Without an affine, nibabel leaves both of the header's as they are.
        image = type(source)(values, None, source.header)
        image.header.set_slope_inter(slope, offset)
    else:
        kind = nibabel.Nifti1Image if max(values.shape) < 2**15 else nibabel.Nifti2Image
        image = kind(values, np.eye(4), dtype=values.dtype)
    content = image.to_bytes()
    with atomic_write(path) as file:
        file.write(gzip.compress(content, 1) if path.suffix.lower() == ".gz" else content)
