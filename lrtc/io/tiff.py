"""TIFF: a stack of pages, a raster with many samples, an ordinary picture or a GeoTIFF."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from lrtc.io import geotiff, image
from lrtc.io.stored import Options, Stored, is_legend
from lrtc.problem.limits import check_size
from picec.errors import InputError
from picec.io.atomic import atomic_write
from picec.io.geotiff import Raster
from picec.io.tiff import GDAL_TAGS, is_geotiff

NO_DATA_TAG = 42113
GEO_TAGS = (*GDAL_TAGS, 34736, 34737)
LOST_PAGES = re.compile("invalid page offset|corrupted (file|tag list)|failed to reshape")


@dataclass
class Stack:
    order: list[int]
    """Which of the file's axes each of the tensor's is."""
    saving: dict[str, Any]
    """Arguments of `tifffile.imwrite`."""


@contextmanager
def _refusing_lost_pages() -> Iterator[None]:
    """tifffile only logs that a file was cut short, and goes on with the pages that are left."""
    signs = []

    def note(record: logging.LogRecord) -> bool:
        if LOST_PAGES.search(record.getMessage()):
            signs.append(record)
        return not signs

    tifffile.logger().addFilter(note)
    try:
        yield
    finally:
        tifffile.logger().removeFilter(note)
    if signs:
        raise InputError("it is truncated")


def read(path: Path, options: Options) -> Stored:
    with _refusing_lost_pages():
        placed = is_geotiff(path)
    if placed:
        return geotiff.read(path, options)
    with tifffile.TiffFile(path) as file:
        with _refusing_lost_pages():
            series, page = file.series[0], file.pages.first
        geo = [tag for tag in page.tags.values() if tag.code in GEO_TAGS]
        parts = [other for other in file.series if other.shape == series.shape]
        if _is_picture(series, page) and len(parts) == 1 and not geo:
            return image.read(path, options)
        if any(other.size > series.size / 4 for other in file.series if other not in parts):
            raise InputError("its pages differ in size")
        # Some programs append pages one by one, and each then counts as a series.
        stacked = len(parts) > 1
        axes, shape = "I" * stacked + series.axes, (len(parts),) * stacked + series.shape
        order = sorted(range(len(axes)), key=lambda at: "YXSC".find(axes[at]) % 5)
        check_size(tuple(shape[at] for at in order))
        values = np.stack([part.asarray() for part in parts]).reshape(shape)
        stack = Stack(order, _saving(file, axes))
        no_data, paletted = page.tags.valueof(NO_DATA_TAG), page.colormap is not None
        labels = paletted and is_legend(np.asarray(page.colormap).T, int(values.max()))
    extras = ["georeference"] * bool(geo) + ["palette"] * paletted
    no_data = None if no_data is None else float(no_data)
    return Stored(values.transpose(order), stack, extras, no_data, labels=labels, indexed=paletted)


def _is_picture(series: Any, page: Any) -> bool:
    grey = series.axes == "YX" and not (page.is_imagej or page.is_ome)
    color = series.axes == "YXS" and page.photometric > 1 and series.shape[2] <= 4
    # A fourth band, such as near infrared, is no transparency.
    bands = tifffile.EXTRASAMPLE.UNSPECIFIED in page.extrasamples
    return (grey or color) and not bands and series.dtype in ("?", "u1", "u2")


def _saving(file: Any, axes: str) -> dict[str, Any]:
    page = file.pages.first
    saving = {
        # A JPEG-compressed page is decoded to RGB.
        "photometric": "rgb"
        if page.photometric == tifffile.PHOTOMETRIC.YCBCR
        else page.photometric,
        "planarconfig": page.planarconfig if "S" in axes else None,
        "extrasamples": page.extrasamples or None,
        "tile": (page.tilelength, page.tilewidth) if page.is_tiled else None,
        "colormap": page.colormap,
        "iccprofile": page.iccprofile,
        "resolution": page.resolution,
        "resolutionunit": page.resolutionunit,
        "extratags": [tag.astuple() for tag in page.tags.values() if tag.code in GEO_TAGS],
    }
    if file.is_imagej:
        counts = ("ImageJ", "images", "channels", "slices", "frames", "hyperstack")
        notes = {key: value for key, value in file.imagej_metadata.items() if key not in counts}
        return saving | {"imagej": True, "metadata": notes | {"axes": axes.replace("I", "Z")}}
    if file.is_shaped:
        notes = {key: value for key, value in file.shaped_metadata[0].items() if key != "shape"}
        return saving | {"metadata": notes if len(file.series) == 1 else {}}
    return saving | {"description": page.description.encode(), "metadata": None}


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if _is_raster(stored):
        return geotiff.check(stored, path, options)
    check_size(stored.values.shape)
    return [path]


def _is_raster(stored: Stored) -> bool:
    """Whether GDAL writes it: it came from there, or lies on a map."""
    if isinstance(stored.details, image.Single) and not stored.layer:
        return False
    mapped = stored.grid is not None and len(stored.grid.shape) == 2 and stored.values.ndim < 4
    return mapped or isinstance(stored.details, Raster)


def _for_a_layer(stack: Stack) -> Stack:
    """The same pages in the same place, without what describes the data's values."""
    names = ["planarconfig", "tile", "resolution", "resolutionunit"]
    saving = {name: stack.saving[name] for name in names} | {"photometric": "minisblack"}
    saving["extratags"] = [
        tag for tag in stack.saving["extratags"] if tag[0] not in (42112, NO_DATA_TAG)
    ]
    if stack.saving.get("imagej") and not saving["planarconfig"]:
        notes = stack.saving["metadata"].items()
        shown = ("min", "max", "Ranges", "LUTs")
        saving |= {"imagej": True, "metadata": {k: v for k, v in notes if k not in shown}}
    return Stack(stack.order, saving)


def _plain_stack(values: np.ndarray) -> Stack:
    """Bands become pages. Three or four channels of bytes or words are colour."""
    color = values.ndim > 2 and values.shape[2] in (3, 4) and values.dtype in ("u1", "u2")
    pages = values.ndim - 2 - color
    order = [*range(pages, values.ndim), *reversed(range(pages))]
    return Stack(order, {"photometric": "rgb" if color else "minisblack"})


def write(stored: Stored, path: Path, options: Options) -> None:
    if _is_raster(stored):
        geotiff.write(stored, path, options)
        return
    values = np.asarray(stored.values)
    if isinstance(stored.details, image.Single) and not stored.layer:
        image.write(replace(stored, values=values), path, options)
        return
    stack = _plain_stack(values)
    if isinstance(stored.details, Stack):
        stack = _for_a_layer(stored.details) if stored.layer else stored.details
    with atomic_write(path) as file:
        pages = values.transpose(np.argsort(stack.order).tolist())
        tifffile.imwrite(file, pages, compression="zlib", **stack.saving)
