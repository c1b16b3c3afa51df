"""A picture as a TIFF, in the layout that it came in."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL.ExifTags import IFD
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from picec.io import exif
from picec.io.palette import indexed
from picec.io.picture import Picture
from picec.io.tiff_samples import Encoding

XMP_TAG = 700


def write_geotiff(picture: Picture, path: Path) -> None:
    from picec.io.geotiff import create_raster

    assert picture.raster
    samples = _samples(picture, picture.options["encoding"])[0]
    missing = np.ma.getmaskarray(picture.pixels)[..., : samples.shape[2]]
    with create_raster(path, picture.raster, samples.shape, samples.dtype) as write:
        write(np.ma.MaskedArray(samples, missing))


def write_tiff(picture: Picture, options: dict[str, Any], file: BinaryIO) -> None:
    colors = 4 if picture.cmyk else 3 if picture.pixels.shape[2] > 2 else 1
    usual = {1: PHOTOMETRIC.MINISBLACK, 3: PHOTOMETRIC.RGB, 4: PHOTOMETRIC.SEPARATED}[colors]
    encoding = options.get("encoding", Encoding(usual, colors))
    samples, colormap = _samples(picture, encoding)
    alpha = [EXTRASAMPLE.UNASSALPHA] * (picture.alpha is not None)
    if samples.shape[2] == 1:
        samples = samples[..., 0]
    elif options.get("separate"):
        samples = np.moveaxis(samples, 2, 0)
    resolution, unit = options.get("resolution", (options.get("dpi"), None))
    notes, folders = exif.loaded(options.get("exif", b"")), exif.folders(options.get("exif", b""))
    texts = {
        tag: notes[tag].encode("latin-1") for tag in exif.TEXT if isinstance(notes.get(tag), str)
    }
    description, software = texts.pop(270, None), texts.pop(305, False)
    tags: list[Any] = [
        *options.get("tags", []),
        *((tag, "s", 0, text) for tag, text in texts.items()),
    ]
    if "xmp" in options:
        tags.append((XMP_TAG, "B", len(options["xmp"]), options["xmp"]))
    tags += [(tag - 1, "I", 1, 0) for tag in folders]
    smooth = samples.dtype.kind in "ui" and samples.itemsize < 8 and colormap is None
    tifffile.imwrite(
        file,
        samples,
        byteorder="<",
        photometric=encoding.photometric,
        planarconfig="separate"
        if options.get("separate")
        else "contig"
        if samples.ndim > 2
        else None,
        extrasamples=options.get("extrasamples", alpha) or None,
        colormap=colormap,
        compression=None if options.get("uncompressed") else "zlib",
        predictor=smooth and not options.get("uncompressed"),
        iccprofile=options.get("iccprofile", options.get("icc_profile")),
        resolution=resolution and (float(resolution[0]), float(resolution[1])),
        resolutionunit=unit,
        description=description,
        software=software,
        metadata={} if options.get("booleans") else None,
        extratags=tags,
    )
    _append(folders, file)


def _samples(picture: Picture, encoding: Encoding) -> tuple[np.ndarray, np.ndarray | None]:
    """With the colour map, if they are its indices."""
    own = picture.format == "TIFF"
    if own and picture.palette is not None:
        indices, gone = indexed(picture, picture.palette)
        colormap = np.zeros((3, 256**indices.itemsize), np.uint16)
        if (table := picture.options["colormap"]) is not None:
            colormap[:, : table.shape[1]] = table * ~gone[: table.shape[1]]
        return indices[..., None], colormap
    samples = encoding.encode(np.ma.getdata(picture.pixels), picture.stored if own else None)
    return samples > 127 if own and picture.bilevel else samples, None


def _append(folders: dict[int, dict[int, Any]], file: BinaryIO) -> None:
    """tifffile writes no EXIF folders, so each pointer has a placeholder one code lower."""
    if not folders:
        return
    file.seek(0)
    with tifffile.TiffFile(file) as written:
        places = {tag: written.pages.first.tags[tag - 1].offset for tag in folders}
    for tag, folder in folders.items():
        file.write(bytes(file.seek(0, 2) % 2))
        start = file.tell()
        tags = {key: value for key, value in folder.items() if key != IFD.Interop}
        file.write(exif.directory(tags, start, tag))
        file.seek(places[tag])
        file.write(struct.pack("<HHII", tag, tifffile.DATATYPE.LONG, 1, start))
