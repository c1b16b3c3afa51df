"""A folder with one picture for each band or frame, in natural order."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import repeat
from pathlib import Path

import numpy as np

from lrtc.io.natural_order import naturally_sorted
from lrtc.io.registry import format_of, kind_of
from lrtc.io.stored import Options, Stored
from lrtc.pieces.lazy import Box, Lazy, Values, frames, reshaped, sides
from picec.errors import InputError, about
from picec.io.atomic import staging
from picec.io.reading import find_images
from picec.utils.progress import track

log = logging.getLogger(__name__)

LOSSY = (".avif", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg")
SPAN = 128
"""A piece reads each of its pictures whole, and a longer one would be narrower."""


@dataclass
class Listing:
    files: list[Path]


def band_files(folder: Path) -> list[Path]:
    """Those of the commonest type, since data sets often put a colour preview beside them."""
    files = [path for path in find_images(folder) if path.parent == folder]
    if not files:
        raise InputError("its pictures are all in subfolders; give one of those")
    [(suffix, _)] = Counter(path.suffix.lower() for path in files).most_common(1)
    if others := [path.name for path in files if path.suffix.lower() != suffix]:
        if len(others) > 1 and len(others) > len(files) / 10:
            raise InputError(f"it mixes {suffix} files with others, such as {others[0]}")
        log.warning("%s: left out %s, since the bands are %s", folder, ", ".join(others), suffix)
    return naturally_sorted(path for path in files if path.name not in others)


def _read_band(file: Path) -> Stored:
    return format_of(kind_of(file)).read(file, Options())


def _with_channels(values: Values) -> Lazy:
    return reshaped(values, (*values.shape, 1)[:3])


def read(path: Path, options: Options) -> Stored:
    files = band_files(path)
    first = _read_band(files[0])
    size, dtype = _with_channels(first.values).shape, first.values.dtype

    @lru_cache(1)
    def band(index: int) -> Stored:
        stored = _read_band(files[index])
        if ((own := _with_channels(stored.values).shape), stored.values.dtype) != (size, dtype):
            raise InputError(
                f"{files[index].name} is {stored.values.dtype} {own}, "
                f"but {files[0].name} is {dtype} {size}"
            )
        return stored

    def stacked(field: str, kind: np.dtype) -> Lazy:
        def part(box: Box) -> np.ndarray:
            stack = np.zeros((sides(box)[3], *sides(box)[:3]), kind)
            for index, target in enumerate(stack, box[3].start):
                if (values := getattr(band(index), field)) is not None:
                    target[:] = _with_channels(values)[box[:3]]
            return np.moveaxis(stack, 0, -1)

        stack = Lazy((*size, len(files)), kind, part, (3, 0, 1, 2), SPAN, (*size, 1))
        return reshaped(stack, (*size[:2], len(files))) if size[2] == 1 else stack

    return replace(
        first,
        values=stacked("values", dtype),
        details=Listing(files),
        companions=files,
        missing=None if first.missing is None else stacked("missing", np.dtype(bool)),
    )


def _names(stored: Stored) -> list[str]:
    shape, dtype = (*stored.values.shape, 1)[: max(3, stored.values.ndim)], stored.values.dtype
    png = dtype in ("u1", "u2") and (len(shape) == 3 or shape[2] <= 4)
    suffix = ".png" if png else ".tif"
    if not isinstance(stored.details, Listing):
        return [f"{at:0{len(str(shape[-1]))}}{suffix}" for at in range(1, shape[-1] + 1)]
    # Another lossy pass would change the known values, and only TIFF holds every layer.
    return [
        file.stem + suffix
        if file.suffix.lower() in LOSSY or (stored.layer and kind_of(file) != "tiff")
        else file.name
        for file in stored.details.files
    ]


def _planes(values: Values) -> Iterator[np.ndarray]:
    return frames(values if values.ndim > 2 else _with_channels(values))


def _bands(stored: Stored) -> Iterator[Stored]:
    """Each with the metadata of the file that it came from."""
    gaps = repeat(None) if stored.missing is None else _planes(stored.missing)
    for index, (plane, missing) in enumerate(zip(_planes(stored.values), gaps, strict=False)):
        band = Stored(plane)
        if isinstance(stored.details, Listing):
            band = _read_band(stored.details.files[index])
        shape = band.values.shape
        missing = None if missing is None else missing.reshape(shape)
        yield replace(band, values=plane.reshape(shape), missing=missing, layer=stored.layer)


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    names = _names(stored)
    if path.is_dir():
        own = set(names)
        if stray := [file for file in find_images(path, empty_ok=True) if file.name not in own]:
            raise InputError(f"it holds other pictures, such as {stray[0].name}; name a new folder")
    return [path / name for name in names]


def write(stored: Stored, path: Path, options: Options) -> None:
    # Inside a folder that exists, since that may be a disk of its own or the working one.
    with staging(path / "bands" if path.is_dir() else path) as partial:
        for name, band in zip(track(_names(stored), "writing"), _bands(stored), strict=True):
            with about(path / name):
                format_of(kind_of(partial / name)).write(band, partial / name, options)
        if not path.exists():
            partial.rename(path)
            return
        for file in partial.iterdir():
            file.replace(path / file.name)
