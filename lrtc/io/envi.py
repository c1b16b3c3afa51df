"""ENVI: a text header beside raw data. Either file names the pair."""

import math
import re
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from spectral.io import envi

from lrtc.io import raw
from lrtc.io.stored import Options, Stored, cannot_hold
from lrtc.pieces.lazy import Box, Values, derived, reshaped
from lrtc.problem.limits import check_size
from lrtc.problem.missing import entries_equal_to
from picec.errors import InputError
from picec.io.atomic import atomic_write
from picec.io.grids import grid_of
from picec.utils.arrays import beside

AXES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
"""The order in which each interleave stores height, width and bands."""
DATA_SUFFIXES = ("", ".img", ".dat", ".raw", ".bin", *(f".{name}" for name in AXES))
NO_DATA = "data ignore value"
ABOUT_VALUES = (NO_DATA, "file type", "classes", "class (names|lookup)", "default stretch")


@dataclass
class Layout:
    header: bytes
    """Written back as it came, so that every field survives."""
    preamble: bytes
    axes: tuple[int, ...]
    dtype: np.dtype
    data_suffix: str
    tail: bytes = b""


def _existing(base: Path, suffixes: tuple[str, ...]) -> list[Path]:
    spelled = (Path(f"{base}{case}") for end in suffixes for case in (end, end.upper()))
    return [path for path in spelled if path.is_file()]


def _pair(path: Path) -> tuple[Path, Path]:
    """The header and the data file."""
    if path.suffix.lower() == ".hdr":
        if not (found := _existing(path.with_suffix(""), DATA_SUFFIXES)):
            raise InputError(f"there is no data file beside it, such as {path.stem}.img")
        if not all(map(found[0].samefile, found)):
            raise InputError(f"{found[0].name} and {found[-1].name} both fit it; give one of them")
        return path, found[0]
    if not (found := _existing(path, (".hdr",)) + _existing(path.with_suffix(""), (".hdr",))):
        raise InputError(f"there is no ENVI header beside it, such as {path.stem}.hdr")
    return found[0], path


def _fields(header: bytes) -> dict[str, Any]:
    # The parser takes a path and the locale's encoding, and what is needed here is ASCII.
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        (copy := Path(folder) / "header").write_text(header.decode("ascii", "ignore"))
        return envi.read_envi_header(copy)


def read(path: Path, options: Options) -> Stored:
    header_path, data_path = _pair(path)
    header = header_path.read_bytes()
    # Cameras often leave these two out, and ENVI then takes the same defaults.
    fields = {"byte order": "0", "interleave": "bsq"} | _fields(header)
    envi.check_compatibility(fields)
    stated = envi.gen_params(fields)
    shape, axes = (stated.nrows, stated.ncols, stated.nbands), AXES[fields["interleave"].lower()]
    check_size(shape, in_pieces=True)
    dtype = np.dtype(stated.dtype)
    size, length = data_path.stat().st_size, math.prod(shape) * dtype.itemsize
    needed = stated.offset + length
    # A tail that could hold one more row, column or band is data, and not padding.
    if not 0 <= size - needed < length // max(shape):
        raise InputError(
            f"{data_path.name} has {size:,} bytes, but its header describes {needed:,}"
        )
    with data_path.open("rb") as file:
        preamble = file.read(stated.offset)
        file.seek(needed)
        tail = file.read()
    suffix = data_path.name.removeprefix(header_path.stem)
    return Stored(
        raw.read(data_path, stated.offset, dtype, shape, axes),
        Layout(header, preamble, axes, dtype, suffix, tail),
        [name for name in ("wavelength", "map info") if name in fields],
        float(fields[NO_DATA]) if NO_DATA in fields else None,
        [header_path, data_path],
        labels="classification" in fields.get("file type", "").lower(),
        grid=grid_of(data_path) if "map info" in fields else None,
    )


def _targets(stored: Stored, path: Path) -> list[Path]:
    if path.suffix.lower() != ".hdr":
        return [path.with_suffix(".hdr"), path]
    suffix = stored.details.data_suffix if isinstance(stored.details, Layout) else ".img"
    bare = path.with_suffix("")  # cube.img.hdr belongs to cube.img
    return [path, bare if bare.suffix in DATA_SUFFIXES[1:] else path.with_suffix(suffix)]


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if stored.values.ndim > 3 or stored.values.dtype.name not in envi.get_supported_dtypes():
        raise cannot_hold(stored)
    return _targets(stored, path)


def _layout(stored: Stored, values: Values) -> Layout:
    own = stored.details if isinstance(stored.details, Layout) else None
    if own and not stored.layer:
        # Unless something stays missing, since a filled entry may equal the no-data value.
        header = own.header if stored.missing is not None else _without(own.header, NO_DATA)
        return replace(own, header=header)
    dtype = values.dtype.newbyteorder("<")
    code = next(code for code, kind in envi.dtype_map if np.dtype(kind).name == dtype.name)
    fields: dict[str, object] = {"header offset": 0, "data type": code, "byte order": 0}
    if own:
        header, axes = _without(own.header, *fields, *ABOUT_VALUES).rstrip() + b"\n", own.axes
        # An error has the data's gain but no offset, and a mask has neither.
        header = _without(header, "data (reflectance )?offset values")
        if stored.layer == "filled":
            header = _without(header, "data (reflectance )?gain values", "reflectance scale factor")
    else:
        header, axes = b"ENVI\n", AXES["bsq"]
        fields |= dict(zip(("lines", "samples", "bands"), values.shape, strict=True))
        fields["interleave"] = "bsq"
        if stored.missing is not None and stored.no_data is not None:
            fields[NO_DATA] = stored.no_data
    header += "".join(f"{key} = {value}\n" for key, value in fields.items()).encode()
    return Layout(header, b"", axes, dtype, ".img")


def _without(header: bytes, *names: str) -> bytes:
    field = rb"(?im)^[ \t]*(%s)[ \t]*=[ \t]*(\{[^}]*\})?.*\n?" % "|".join(names).encode()
    return re.sub(field, b"", header)


def _marked(stored: Stored, box: Box) -> np.ndarray:
    """With the no-data value in what is still missing, and nowhere else."""
    assert stored.missing is not None
    assert stored.no_data is not None
    values = stored.values[box].copy()
    values[entries_equal_to(values, stored.no_data)] = beside(stored.no_data, values.dtype)
    values[stored.missing[box]] = stored.no_data
    return values


def write(stored: Stored, path: Path, options: Options) -> None:
    values = stored.values
    if stored.missing is not None and stored.no_data is not None:
        values = derived(values, values.dtype, partial(_marked, stored))
    values = reshaped(values, (*values.shape, 1)[:3])
    layout = _layout(stored, values)
    header_path, data_path = _targets(stored, path)
    with atomic_write(header_path) as header, atomic_write(data_path) as data:
        header.write(layout.header)
        header.flush()
        data.write(layout.preamble)
        raw.write(data, values, layout.dtype, layout.axes)
        data.write(layout.tail)
