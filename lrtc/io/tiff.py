"""TIFF: a stack of pages, a raster with many samples, or an ordinary picture."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from lrtc.io import image
from lrtc.io.stored import Options, Stored
from lrtc.problem.limits import check_size
from picec.errors import InputError
from picec.io.atomic import atomic_write

GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737, 42112)
NO_DATA_TAG = 42113
LOST_PAGES = re.compile("invalid page offset|corrupted (file|tag list)|failed to reshape")


@dataclass
class Stack:
    order: list[int]
    """Which of the file's axes each of the tensor's is."""
    saving: dict[str, Any]
    """Arguments of `tifffile.imwrite`."""
    indices: tuple[int, int] | None = None
    """With a palette, the range of the entries in use. Others may hold any colour."""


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
    with tifffile.TiffFile(path) as file:
        with _refusing_lost_pages():
            series, page = file.series[0], file.pages.first
        geo = [tag for tag in page.tags.values() if tag.code in (*GEO_TAGS, NO_DATA_TAG)]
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
        if page.colormap is not None:
            stack.indices = values.min(), values.max()
        no_data = page.tags.valueof(NO_DATA_TAG)
    extras = ["georeference"] * bool(geo) + ["palette"] * bool(stack.indices)
    return Stored(
        values.transpose(order), stack, extras, None if no_data is None else float(no_data)
    )


def _is_picture(series: Any, page: Any) -> bool:
    grey = series.axes == "YX" and not (page.is_imagej or page.is_ome)
    color = series.axes == "YXS" and page.photometric > 1 and series.shape[2] <= 4
    return (grey or color) and series.dtype in ("?", "u1", "u2")


def _saving(file: Any, axes: str) -> dict[str, Any]:
    page = file.pages.first
    saving = {
        # A JPEG-compressed page is decoded to RGB.
        "photometric": "rgb"
        if page.photometric == tifffile.PHOTOMETRIC.YCBCR
        else page.photometric,
        "planarconfig": page.planarconfig if "S" in axes else None,
        "extrasamples": page.extrasamples or None,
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
    return [path]


def _plain_stack(values: np.ndarray) -> Stack:
    """Bands become pages. Three or four channels of bytes or words are colour."""
    color = values.ndim > 2 and values.shape[2] in (3, 4) and values.dtype in ("u1", "u2")
    pages = values.ndim - 2 - color
    order = [*range(pages, values.ndim), *reversed(range(pages))]
    return Stack(order, {"photometric": "rgb" if color else "minisblack"})


def write(stored: Stored, path: Path, options: Options) -> None:
    if isinstance(stored.details, image.Single):
        image.write(stored, path, options)
        return
    stack = stored.details if isinstance(stored.details, Stack) else _plain_stack(stored.values)
    values = stored.values.clip(*stack.indices) if stack.indices else stored.values
    with atomic_write(path) as file:
        pages = values.transpose(np.argsort(stack.order))
        tifffile.imwrite(file, pages, compression="zlib", **stack.saving)
