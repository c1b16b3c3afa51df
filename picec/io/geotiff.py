"""GeoTIFF through GDAL, whole or by windows. Arrays are height x width x bands."""

import errno
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
import tifffile
from rasterio.enums import ColorInterp, MaskFlags, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from picec.errors import InputError
from picec.io.atomic import atomic_path, staging
from picec.io.grids import Grid, gdal_sidecars
from picec.io.plain_text import is_plain
from picec.io.tiff import is_whole
from picec.utils.arrays import beside

LOSSLESS = (None, "deflate", "lzw", "zstd", "lzma", "packbits", "lerc", "lerc_deflate", "lerc_zstd")
BAND_FIELDS = ("descriptions", "scales", "offsets", "units")
DOMAINS = (None, "IMAGERY", "IMD", "GEOLOCATION")
"""Those of GDAL's metadata that are known to hold only words and numbers."""

Slices = tuple[slice, slice]

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


@dataclass
class Raster:
    """All that a GeoTIFF says beside its values."""

    nodata: float | None
    creation: dict[str, Any]
    """The georeference and the layout, as rasterio's options for a new file."""
    colors: tuple[ColorInterp, ...]
    colormap: dict[int, tuple[int, ...]] | None
    bands: dict[str, tuple[Any, ...]]
    tags: dict[tuple[int, str | None], dict[str, str]]
    """By band, which is 0 for the whole file, and by domain."""
    masked: bool
    """Whether it has a mask of its own."""
    overviews: list[int]
    cloud_optimized: bool

    @property
    def alpha(self) -> list[int]:
        return [band for band, color in enumerate(self.colors) if color == ColorInterp.alpha]


class Source:
    """An open GeoTIFF."""

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset
        self.shape = (dataset.height, dataset.width, dataset.count)
        self.dtype = np.dtype(dataset.dtypes[0])
        self.files = [Path(name) for name in dataset.files]
        self.raster = _described(dataset)

    def read(self, window: Slices | None = None, alpha: bool = True) -> np.ma.MaskedArray:
        """Masked by the no-data value, by the file's mask and, with `alpha`, where it is clear."""
        raster, area = self.raster, _area(self._dataset, window)
        try:
            values = np.moveaxis(self._dataset.read(window=area), 0, -1)
            missing = np.zeros(values.shape, bool)
            if raster.nodata is not None or raster.masked:
                missing |= np.moveaxis(self._dataset.read_masks(window=area), 0, -1) == 0
        except RasterioError as error:
            raise InputError(f"{self.files[0]} is damaged: {error.__cause__ or error}") from error
        if raster.masked and raster.nodata is not None:  # GDAL's mask then leaves no-data out
            missing |= values == raster.nodata
        if alpha and raster.alpha:
            missing |= (values[..., raster.alpha] == 0).any(axis=-1, keepdims=True)
        return np.ma.MaskedArray(values, missing)


@contextmanager
def open_raster(path: Path) -> Iterator[Source]:
    if not is_whole(path):
        raise InputError(f"{path}: it is truncated")
    # The driver is named, since some of GDAL's others follow links to other files and hosts.
    with rasterio.Env(), rasterio.open(path.absolute(), driver="GTiff") as dataset:
        yield Source(dataset)


def read_grid(path: Path, driver: str) -> Grid | None:
    try:
        with rasterio.open(path.absolute(), driver=driver) as dataset:
            place, shape, crs = dataset.transform, dataset.shape, dataset.crs
    except RasterioError:  # a picture under another format's suffix
        return None
    if place.is_identity or place.is_degenerate:
        return None
    from_indices = np.array([[0, 1, 0.5], [1, 0, 0.5], [0, 0, 1]])
    return Grid(np.reshape(place, (3, 3)) @ from_indices, shape, crs)


def _area(dataset: Any, window: Slices | None) -> Window | None:
    return window and Window.from_slices(*window, *dataset.shape)


def _described(dataset: Any) -> Raster:
    paletted = dataset.colorinterp[0] == ColorInterp.palette
    with tifffile.TiffFile(dataset.name) as file:
        widths = {page.aspage().imagewidth for page in file.pages} - {dataset.width}
    return Raster(
        dataset.nodata,
        _place(dataset) | _layout(dataset),
        dataset.colorinterp,
        dataset.colormap(1) if paletted else None,
        {name: getattr(dataset, name) for name in BAND_FIELDS},
        {
            (band, domain): tags
            for band in range(dataset.count + 1)
            for domain in DOMAINS
            if (tags := _lasting(dataset.tags(band, domain)))
        },
        dataset.mask_flag_enums[0] in ([MaskFlags.per_dataset], []),
        sorted({round(dataset.width / width) for width in widths} - {0, 1}),
        dataset.tags(ns="IMAGE_STRUCTURE").get("LAYOUT") == "COG",
    )


def _lasting(tags: dict[str, str]) -> dict[str, str]:
    """Without statistics, which describe the old values."""
    stale = ("STATISTICS_", "TIFFTAG_MINSAMPLE", "TIFFTAG_MAXSAMPLE")
    return {key: text for key, text in tags.items() if is_plain(text) and not key.startswith(stale)}


def _place(dataset: Any) -> dict[str, Any]:
    points, crs = dataset.gcps
    place = {"crs": dataset.crs, "rpcs": dataset.tags(ns="RPC") or None}
    if not dataset.transform.is_identity:
        return place | {"transform": dataset.transform}
    # As the file has them, since GDAL shifts them by half a pixel the wrong way when it writes.
    for point in points if dataset.tags().get("AREA_OR_POINT") == "Point" else []:
        point.row, point.col = point.row - 0.5, point.col - 0.5
    return place | ({"gcps": points, "crs": crs or rasterio.CRS()} if points else {})


def _layout(dataset: Any) -> dict[str, Any]:
    structure = dataset.tags(ns="IMAGE_STRUCTURE") | dataset.tags(1, "IMAGE_STRUCTURE")
    layout = {key: dataset.profile.get(key) for key in ("interleave", "compress", "blockysize")}
    if layout["compress"] not in LOSSLESS:  # another lossy pass would change the known values
        layout["compress"] = "deflate"
    with tifffile.TiffFile(dataset.name) as file:
        page = file.pages.first
        if page.is_tiled:  # rasterio misses tiles that are as wide as the raster
            layout |= {"tiled": True, "blockxsize": page.tilewidth}
        if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
            layout["photometric"] = "miniswhite"
        elif dataset.colorinterp[0] != ColorInterp.palette:
            grey = page.photometric == tifffile.PHOTOMETRIC.MINISBLACK
            layout["photometric"] = "minisblack" if grey else "rgb"
        if tifffile.EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
            layout["alpha"] = "premultiplied"
    layout |= {key.lower(): structure.get(key) for key in ("PREDICTOR", "NBITS")}
    layout["source_icc_profile"] = dataset.tags(ns="COLOR_PROFILE").get("SOURCE_ICC_PROFILE")
    return {key: value for key, value in layout.items() if value is not None}


@contextmanager
def create_raster(
    path: Path, raster: Raster, shape: tuple[int, ...], dtype: np.dtype
) -> Iterator[Callable[..., None]]:
    """Gives `write(values, window=None)`. What `numpy.ma` hides there is missing in the file."""
    height, width, count = (*shape, 1)[:3]
    size = {"height": height, "width": width, "count": count, "dtype": dtype, "bigtiff": "if_safer"}
    settings = rasterio.Env(
        GDAL_PAM_ENABLED=False,
        GDAL_TIFF_INTERNAL_MASK=True,
        GTIFF_POINT_GEO_IGNORE="gcps" in raster.creation,
    )
    with atomic_path(path) as whole, staging(path) as draft, settings:
        first = (draft if raster.cloud_optimized else whole).absolute()
        options = size | raster.creation | {"nodata": raster.nodata}
        with rasterio.open(first, "w", driver="GTiff", **options) as dataset:
            _describe(dataset, raster)
            yield partial(_write, dataset, raster)
            if raster.overviews:
                blend = Resampling.nearest if raster.colormap else Resampling.average
                dataset.build_overviews(raster.overviews, blend)
        if raster.cloud_optimized and is_whole(draft):
            place = ("crs", "transform", "gcps", "rpcs")
            layout = {key: value for key, value in raster.creation.items() if key not in place}
            rasterio.shutil.copy(
                first, whole.absolute(), "GTiff", copy_src_overviews=True, **layout
            )
        # GDAL only logs a write that fails while it closes the file.
        if not (whole.exists() and is_whole(whole, sparse=False)):
            raise OSError(errno.EIO, "it could not be written in full; is the disk full?")
    for stale in filter(os.path.exists, gdal_sidecars(path)):
        stale.unlink()


def _describe(dataset: Any, raster: Raster) -> None:
    if raster.colormap and "photometric" not in raster.creation:
        dataset.write_colormap(1, raster.colormap)
    elif not raster.colormap and dataset.colorinterp != raster.colors:
        dataset.colorinterp = raster.colors
    for name, values in raster.bands.items():
        if values != getattr(dataset, name):
            setattr(dataset, name, values)
    for (band, domain), tags in raster.tags.items():
        dataset.update_tags(band, domain, **tags)


def _write(dataset: Any, raster: Raster, values: np.ndarray, window: Slices | None = None) -> None:
    missing = np.atleast_3d(np.ma.getmaskarray(values))
    values, area = np.atleast_3d(np.ma.getdata(values)).copy(), _area(dataset, window)
    if raster.nodata is not None:
        data = [band not in raster.alpha for band in range(dataset.count)]
        if (taken := (values == raster.nodata) & data).any():
            values[taken] = beside(raster.nodata, values.dtype)
        values[missing & data] = raster.nodata
    values[..., raster.alpha] *= ~missing.all(axis=-1, keepdims=True)
    dataset.write(np.moveaxis(values, -1, 0), window=area)
    if raster.masked:
        gone = missing.any(axis=-1) if raster.nodata is None else missing.all(axis=-1)
        dataset.write_mask(~gone, window=area)
