"""Where a file's samples lie in the world, and laying a mask onto the grid of its data."""

import os
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from picec.errors import InputError

TOLERANCE = 0.1
"""In pixels, at the far corners. Headers round their numbers."""
DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


class Grid(NamedTuple):
    matrix: np.ndarray
    """Homogeneous, from a sample's indices to its centre in the world, as a NIfTI affine is."""
    shape: tuple[int, ...]
    crs: Any = None


def has_sidecar(path: Path) -> bool:
    """Whether a world file or one of GDAL's own lies beside a picture."""
    end = path.suffix.lower()
    world = (f"{end[:2]}{end[-1:]}w", f"{end}w", ".wld", ".rpb", "_rpc.txt")
    names = [path.stem + case(each) for each in world for case in (str.lower, str.upper)]
    # Unlike Path.exists, this allows for a name that has become too long.
    return any(map(os.path.exists, [*map(path.with_name, names), *gdal_sidecars(path)]))


def gdal_sidecars(path: Path) -> list[Path]:
    """Overviews, mask and metadata, which GDAL prefers to what the file itself says."""
    ends = (".ovr", ".msk", ".msk.ovr", ".aux.xml")
    return [path.with_name(path.name + end) for end in ends]


def grid_of(path: Path) -> Grid | None:
    """That of a GeoTIFF, of a picture with a world file, or of an ENVI data file."""
    from picec.io.tiff import is_geotiff

    driver = DRIVERS.get(path.suffix.lower(), "ENVI")
    if driver == "ENVI":
        placed = any(Path(f"{name}.hdr").is_file() for name in (path, path.with_suffix("")))
    else:
        placed = is_geotiff(path) if driver == "GTiff" else has_sidecar(path)
    if not placed:
        return None
    from picec.io.geotiff import read_grid

    return read_grid(path, driver)


def aligned(mask: np.ndarray, own: Grid | None, data: Grid | None) -> np.ndarray:
    """`mask`, which lies on the grid `own`, flipped, turned and cut to lie on that of the data."""
    if (way := alignment(own, data)) is None:
        return mask
    crop, flips, axes = way
    return np.flip(mask[crop], flips).transpose(*axes, *range(len(axes), mask.ndim))


def alignment(
    own: Grid | None, data: Grid | None
) -> tuple[tuple[slice, ...], tuple[int, ...], tuple[int, ...]] | None:
    """The part of a mask to take, the axes to flip, and then their order. None if unknown."""
    if own is None or data is None or own.matrix.shape != data.matrix.shape:
        return None
    if own.crs and data.crs and own.crs != data.crs:
        raise InputError(
            f"the mask's georeference is in {_name(own.crs)} but the data's in {_name(data.crs)}; "
            "resample it onto the data's grid"
        )
    exact = np.linalg.solve(own.matrix, data.matrix)[:-1]  # the data's indices to the mask's
    steps, start = np.rint(exact[:, :-1]).astype(int), np.rint(exact[:, -1]).astype(int)
    corners = np.array(list(product(*((0, side - 1) for side in data.shape))))
    reached = corners @ steps.T + start
    off = np.abs(corners @ exact[:, :-1].T + exact[:, -1] - reached).max()
    if off > TOLERANCE or not np.array_equal(steps @ steps.T, np.eye(len(steps))):
        raise InputError(
            "by its georeference, the mask's pixels differ from the data's in size, direction or "
            "position; resample it onto the data's grid"
        )
    low, high = reached.min(axis=0), reached.max(axis=0)
    if (low < 0).any() or (high >= own.shape).any():
        raise InputError("by its georeference, the mask does not cover all of the data")
    flips, axes = np.flatnonzero(steps.sum(axis=1) < 0), np.abs(steps).argmax(axis=0)
    crop = map(slice, low.tolist(), (high + 1).tolist())
    return tuple(crop), tuple(flips.tolist()), tuple(axes.tolist())


def _name(crs: Any) -> str:
    return ":".join(crs.to_authority() or [crs.to_proj4()])
