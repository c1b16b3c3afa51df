"""NumPy's .npz. Its other arrays are copied as bytes, so nothing is ever unpickled."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy

from lrtc.io.stored import Options, Stored, choose_array
from lrtc.problem.limits import check_size
from picec.io.atomic import atomic_write


@dataclass
class Archive:
    path: Path
    member: str


def read(path: Path, options: Options) -> Stored:
    shapes = {}
    with ZipFile(path) as archive:
        members = archive.namelist()
        for member in filter(lambda name: name.endswith(".npy"), members):
            with archive.open(member) as file:
                first = npy.read_magic(file) == (1, 0)
                shape, _, dtype = (
                    npy.read_array_header_1_0 if first else npy.read_array_header_2_0
                )(file)
            if dtype.kind in "buifc":
                shapes[member.removesuffix(".npy")] = shape
        name = choose_array(shapes, options.array)
        check_size(shapes[name])
        with archive.open(f"{name}.npy") as file:
            values = npy.read_array(file)
    return Stored(values, Archive(path, f"{name}.npy"), ["other arrays"] * (len(members) > 1))


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    source = stored.details if isinstance(stored.details, Archive) and not stored.layer else None
    member = source.member if source else f"{stored.layer or 'data'}.npy"
    with atomic_write(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(member, "w", force_zip64=True) as target:
            np.save(target, stored.values)
        if source:
            with ZipFile(source.path) as original:
                for other in filter(member.__ne__, original.namelist()):
                    with (
                        original.open(other) as old,
                        archive.open(other, "w", force_zip64=True) as new,
                    ):
                        shutil.copyfileobj(old, new)
