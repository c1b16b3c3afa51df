"""A folder with one picture for each band or frame, in natural order: 2 before 10."""

import logging
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lrtc.io import image, tiff
from lrtc.io.stored import Options, Stored
from lrtc.problem.limits import check_size
from picec.errors import InputError, about
from picec.io.reading import find_images

log = logging.getLogger(__name__)

TIFF = (".tif", ".tiff")
LOSSY = (".avif", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg")


@dataclass
class Listing:
    bands: dict[str, Stored]
    """By file name, for the sake of each one's metadata."""


def _natural(path: Path) -> list[str | float]:
    pieces = re.split(r"(\d+(?:\.\d+)?)", path.stem.casefold())
    return [float(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _band_files(folder: Path) -> list[Path]:
    """Those of the commonest type, since data sets often put a colour preview beside them."""
    files = [path for path in find_images(folder) if path.parent == folder]
    if not files:
        raise InputError("its pictures are all in subfolders; give one of those")
    [(suffix, _)] = Counter(path.suffix.lower() for path in files).most_common(1)
    if others := [path.name for path in files if path.suffix.lower() != suffix]:
        if len(others) > 1 and len(others) > len(files) / 10:
            raise InputError(f"it mixes {suffix} files with others, such as {others[0]}")
        log.warning("%s: left out %s, since the bands are %s", folder, ", ".join(others), suffix)
    return sorted((path for path in files if path.name not in others), key=_natural)


def read(path: Path, options: Options) -> Stored:
    files = _band_files(path)
    reader = tiff if files[0].suffix.lower() in TIFF else image
    first = np.atleast_3d(reader.read(files[0], options).values)
    check_size((*first.shape, len(files)))
    values, bands = np.empty((len(files), *first.shape), first.dtype), {}
    for file, place in zip(files, values, strict=True):
        band = reader.read(file, options)
        pixels = np.atleast_3d(band.values)
        if (pixels.shape, pixels.dtype) != (first.shape, first.dtype):
            raise InputError(
                f"{file.name} is {pixels.dtype} {pixels.shape}, "
                f"but {files[0].name} is {first.dtype} {first.shape}"
            )
        place[:] = pixels
        bands[file.name] = replace(band, values=place.reshape(band.values.shape))
    values = np.moveaxis(values, 0, -1)
    values = values[:, :, 0] if first.shape[2] == 1 else values
    return Stored(values, Listing(bands), band.extras, band.no_data, files)


def _bands(stored: Stored) -> dict[str, Stored]:
    planes = np.moveaxis(np.atleast_3d(stored.values), -1, 0)
    if isinstance(stored.details, Listing):
        bands = {}
        for (name, band), plane in zip(stored.details.bands.items(), planes, strict=True):
            # Another lossy pass would change the known values.
            name = f"{Path(name).stem}.png" if Path(name).suffix.lower() in LOSSY else name
            bands[name] = replace(band, values=plane.reshape(band.values.shape))
        return bands
    png = planes.dtype in ("u1", "u2") and np.atleast_3d(planes[0]).shape[2] <= 4
    suffix, digits = ".png" if png else ".tif", len(str(len(planes)))
    return {f"{at:0{digits}}{suffix}": Stored(plane) for at, plane in enumerate(planes, 1)}


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    names = _bands(stored)
    if path.is_dir() and (
        stray := [f for f in find_images(path, empty_ok=True) if f.name not in names]
    ):
        raise InputError(f"it holds other pictures, such as {stray[0].name}; name a new folder")
    return [path / name for name in names]


def write(stored: Stored, path: Path, options: Options) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as parent:
        staging = Path(parent) / "bands"
        for name, band in _bands(stored).items():
            with about(path / name):
                (tiff if name.lower().endswith(TIFF) else image).write(
                    band, staging / name, options
                )
        if not path.exists():
            staging.rename(path)
            return
        for file in staging.iterdir():
            file.replace(path / file.name)
