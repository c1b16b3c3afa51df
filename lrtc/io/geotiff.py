"""GeoTIFF, by windows. What GDAL reads as missing is missing."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import ColorInterp

from lrtc.io.stored import Options, Stored, cannot_hold, is_legend
from lrtc.pieces.lazy import Box, Lazy, Values, blocks, lazy, reshaped, transposed
from lrtc.problem.axes import public_order
from picec.io.geotiff import Raster, create_raster, open_raster
from picec.io.grids import grid_of
from picec.utils.progress import track

CACHE_BYTES = 2**27
"""GDAL would otherwise take a twentieth of the machine's memory."""
PLACE = ("crs", "transform", "gcps", "rpcs")
TILING = ("tiled", "blockxsize", "blockysize", "interleave")


def read(path: Path, options: Options) -> Stored:
    @lru_cache(1)
    def window(*limits: int) -> np.ma.MaskedArray:
        with rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES), open_raster(path) as source:
            return source.read((slice(*limits[:2]), slice(*limits[2:])))

    def part(box: Box) -> np.ma.MaskedArray:
        return window(box[0].start, box[0].stop, box[1].start, box[1].stop)[:, :, box[2]]

    with open_raster(path) as source:
        shape, raster = source.shape, source.raster
    grain = _grain(raster, shape)
    values = Lazy(shape, source.dtype, lambda box: part(box).data, grain=grain)
    missing = Lazy(shape, np.dtype(bool), lambda box: np.ma.getmaskarray(part(box)), grain=grain)
    colors = list((raster.colormap or {}).values())
    plain = shape[:2] if shape[2] == 1 else shape
    return Stored(
        reshaped(values, plain),
        raster,
        ["georeference"] + ["palette"] * bool(raster.colormap),
        raster.nodata,
        source.files,
        missing=reshaped(missing, plain),
        labels=bool(colors) and is_legend(np.array(colors), len(colors)),
        indexed=bool(colors),
        grid=grid_of(path),
    )


def _grain(raster: Raster, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Tiles, or rows, since one strip may be the whole raster."""
    layout = raster.creation
    tile = (layout["blockysize"], layout["blockxsize"]) if layout.get("tiled") else (1, shape[1])
    return *tile, shape[2]


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if stored.values.dtype in ("?", "f2") or _bands(stored.values, stored).shape[2] >= 2**16:
        raise cannot_hold(stored)
    return [path]


def _bands(values: Values, stored: Stored) -> Lazy:
    values = transposed(values, public_order(values.shape, stored.band_axis))
    return reshaped(values, (*values.shape, 1)[:3])


def _raster(stored: Stored, count: int) -> Raster:
    own = stored.details if isinstance(stored.details, Raster) else None
    if own and not stored.layer:
        return own
    bands = {}
    if own:
        creation = {key: own.creation[key] for key in PLACE + TILING if key in own.creation}
        # An error has the data's scale and unit, but no offset.
        kept = ["descriptions"] + ["scales", "units"] * (stored.layer == "uncertainty")
        bands = {name: own.bands[name] for name in kept}
    else:
        assert stored.grid is not None
        to_indices = np.array([[0, 1, -0.5], [1, 0, -0.5], [0, 0, 1]])
        transform = rasterio.Affine(*(stored.grid.matrix @ to_indices)[:2].ravel())
        creation = {"crs": stored.grid.crs, "transform": transform}
    creation |= {"compress": "deflate", "photometric": "minisblack"}
    colors = (ColorInterp.gray,) + (ColorInterp.undefined,) * (count - 1)
    no_data = None if stored.layer else stored.no_data
    return Raster(no_data, creation, colors, None, bands, {}, False, [], False)


def write(stored: Stored, path: Path, options: Options) -> None:
    values = _bands(stored.values, stored)
    missing = None if stored.missing is None else _bands(stored.missing, stored)
    raster = _raster(stored, values.shape[2])
    tiled = replace(lazy(values), order=(), grain=_grain(raster, values.shape))
    with (
        rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES),
        create_raster(path, raster, values.shape, values.dtype) as put,
    ):
        for box in track(list(blocks(tiled)), "writing"):
            put(np.ma.MaskedArray(values[box], missing is not None and missing[box]), box[:2])
