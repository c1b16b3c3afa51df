"""A TIFF's structure: which pages are pictures, whether it is whole, and whether it is GDAL's."""

from pathlib import Path
from typing import Any

import tifffile

from picec.io.grids import has_sidecar

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737, 50844)
"""Pixel scale, tie points, transformation, the keys with their values, and RPCs."""
GDAL_TAGS = (*GEO_TAGS, 42112, 42113)
"""With GDAL's metadata and no-data value."""
RECOLORED = (tifffile.PHOTOMETRIC.SEPARATED, tifffile.PHOTOMETRIC.CIELAB)
"""GDAL would read these as RGB."""


def is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in SIGNATURES


def pictures(file: tifffile.TiffFile) -> list[Any]:
    """The first two pages that are not masks, overviews or thumbnails."""
    found = []
    for page in (each.aspage() for each in file.pages):
        small = max(page.imagewidth, page.imagelength) * 4 <= max(file.pages.first.shape)
        if not (page.is_mask or page.is_reduced or small):
            found.append(page)
        if len(found) > 1:
            break
    return found


def is_geotiff(path: Path) -> bool:
    """Whether GDAL finds more in it than a picture. It would read only one page of a stack."""
    if not is_tiff(path):
        return False
    with tifffile.TiffFile(path) as file:
        return (
            len(pictures(file)) == 1
            and file.pages.first.photometric not in RECOLORED
            and (
                any(code in file.pages.first.tags for code in GDAL_TAGS)
                or any(page.aspage().is_mask for page in file.pages)
                or has_sidecar(path)
            )
        )


def is_whole(path: Path, sparse: bool = True) -> bool:
    """Whether all pages and their blocks lie within the file. A `sparse` one leaves blocks out."""
    try:
        with tifffile.TiffFile(path) as file:
            pages, handle = [page.aspage() for page in file.pages], file.filehandle
            handle.seek(file.pages.next_page_offset or 0)
            ended = handle.read(file.tiff.offsetsize) == bytes(file.tiff.offsetsize)
            return ended and all(
                start + count <= handle.size and (sparse or count)
                for page in pages
                for start, count in zip(page.dataoffsets, page.databytecounts, strict=True)
            )
    except (tifffile.TiffFileError, ValueError):
        return False
