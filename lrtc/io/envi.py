"""ENVI: a text header beside raw data. Either file names the pair."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from spectral.io import envi

from lrtc.io.stored import Options, Stored, cannot_hold
from lrtc.problem.limits import check_size
from picec.errors import InputError
from picec.io.atomic import atomic_write

AXES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
"""The order in which each interleave stores height, width and bands."""
DATA_SUFFIXES = ("", ".img", ".dat", ".raw", ".bin", *(f".{name}" for name in AXES))
NO_DATA = "data ignore value"


@dataclass
class Layout:
    header: bytes
    """Written back as it came, so that every field survives."""
    preamble: bytes
    axes: tuple[int, ...]
    dtype: np.dtype
    data_suffix: str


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
    check_size(shape)
    dtype, count = np.dtype(stated.dtype), int(np.prod(shape))
    if (size := data_path.stat().st_size) < (needed := stated.offset + count * dtype.itemsize):
        raise InputError(f"{data_path.name} has {size:,} bytes, but its header needs {needed:,}")
    with data_path.open("rb") as file:
        preamble, flat = file.read(stated.offset), np.fromfile(file, dtype, count)
    values = flat.reshape([shape[axis] for axis in axes]).transpose(np.argsort(axes))
    return Stored(
        values.astype(dtype.newbyteorder("="), copy=False),
        Layout(header, preamble, axes, dtype, data_path.name.removeprefix(header_path.stem)),
        [name for name in ("wavelength", "map info") if name in fields],
        float(fields[NO_DATA]) if NO_DATA in fields else None,
        [header_path, data_path],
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


def _plain_layout(values: np.ndarray) -> Layout:
    dtype = values.dtype.newbyteorder("<")
    code = next(code for code, kind in envi.dtype_map if np.dtype(kind).name == dtype.name)
    fields = dict(zip(("lines", "samples", "bands"), values.shape, strict=True))
    fields |= {"header offset": 0, "data type": code, "interleave": "bsq", "byte order": 0}
    header = "ENVI\n" + "".join(f"{key} = {value}\n" for key, value in fields.items())
    return Layout(header.encode(), b"", AXES["bsq"], dtype, ".img")


def write(stored: Stored, path: Path, options: Options) -> None:
    values = np.atleast_3d(stored.values)
    layout = stored.details if isinstance(stored.details, Layout) else _plain_layout(values)
    header_path, data_path = _targets(stored, path)
    with atomic_write(header_path) as header, atomic_write(data_path) as data:
        # Nothing is missing any more, and a filled entry may equal the no-data value.
        header.write(re.sub(rb"(?im)^[ \t]*%s[ \t]*=.*\n?" % NO_DATA.encode(), b"", layout.header))
        header.flush()
        data.write(layout.preamble)
        data.write(np.ascontiguousarray(values.transpose(layout.axes), layout.dtype).data)
