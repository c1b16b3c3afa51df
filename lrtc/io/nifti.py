"""NIfTI-1 and NIfTI-2. Values are in the file's physical units, and axes in its order."""

import gzip
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.openers import ImageOpener

from lrtc.io.stored import Options, Stored, cannot_hold
from lrtc.problem.limits import check_size
from picec.errors import InputError
from picec.io.atomic import atomic_write
from picec.io.grids import Grid
from picec.utils.arrays import cast


@dataclass
class Scan:
    image: Any


def read(path: Path, options: Options) -> Stored:
    image: Any = nibabel.load(path, mmap=False)
    check_size(image.shape)
    # nibabel takes the memory that the header asks for before it reads.
    needed = image.dataobj.offset + math.prod(image.shape) * image.get_data_dtype().itemsize
    with ImageOpener(str(path)) as file:
        file.seek(needed - 1)
        if not file.read(1):
            raise InputError(f"it is truncated: its header needs {needed:,} bytes")
    header = image.header
    placed = header["qform_code"] or header["sform_code"]
    return Stored(
        np.asarray(image.dataobj),
        Scan(image),
        ["affine"],
        labels=header.get_intent()[0] in ("label", "neuroname"),
        grid=Grid(image.affine, (*image.shape, 1)[:3]) if placed else None,
    )


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if stored.values.dtype in ("?", "f2"):
        raise cannot_hold(stored)
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    values = stored.values
    if isinstance(stored.details, Scan):
        source = stored.details.image
        slope, offset = (1, 0) if stored.layer else (source.dataobj.slope, source.dataobj.inter)
        if (slope, offset) != (1, 0):
            values = cast((values - offset) / slope, source.get_data_dtype())
        # Without an affine, nibabel leaves both of the header's as they are.
        image = type(source)(values, None, source.header)
        if stored.layer:
            image.set_data_dtype(values.dtype)
            image.header.set_intent("none")
            image.header["cal_min"] = image.header["cal_max"] = 0
        image.header.set_slope_inter(slope, offset)
    else:
        kind = nibabel.Nifti1Image if max(values.shape) < 2**15 else nibabel.Nifti2Image
        image = kind(values, np.eye(4), dtype=values.dtype)
    content = image.to_bytes()
    with atomic_write(path) as file:
        file.write(gzip.compress(content, 1) if path.suffix.lower() == ".gz" else content)
