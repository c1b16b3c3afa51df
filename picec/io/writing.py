"""Arrays to image files, losslessly wherever the format allows."""

import logging
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from picec.errors import InputError
from picec.io import exif, heif, png, pnm
from picec.io.atomic import atomic_write
from picec.io.cicp import to_srgb
from picec.io.palette import palette_image
from picec.io.picture import Picture
from picec.io.reading import SUFFIXES
from picec.io.tiff_writing import write_geotiff, write_tiff
from picec.utils.arrays import rescaled, to_bytes, to_pil

log = logging.getLogger(__name__)

OPTIONS: dict[str, dict[str, Any]] = {
    "AVIF": {"quality": 100, "subsampling": "4:4:4"},
    "HEIF": {"quality": 90, "chroma": 444, "enc_params": {"preset": "ultrafast"}},
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True, "exact": True},
}
WRITERS = {"AVIF": heif.write_avif, "HEIF": heif.write_heic, "PPM": pnm.write, "TIFF": write_tiff}
WITH_16_BITS = ("HEIF", "PNG", "PPM", "TIFF")
WITH_CMYK = ("JPEG", "TIFF")
WITH_CICP = ("AVIF", "HEIF", "PNG")
WITHOUT_ALPHA = ("BMP", "JPEG", "PPM")
WITHOUT_METADATA = ("BMP", "GIF", "PPM")
METADATA = {"icc_profile": "ICC profile", "exif": "EXIF", "xmp": "XMP"}
JPEG_SEGMENT = 65_500


def image_format(path: Path) -> str:
    """Pillow's name of the format that the suffix of `path` asks for."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: cannot write an image of this type; try .png")
    return Image.registered_extensions()[path.suffix.lower()]


def write_picture(picture: Picture, path: Path) -> None:
    """Write `picture` whole or not at all, after saying what the format cannot keep."""
    kind = image_format(path)
    picture = fitted(picture, path)
    if picture.unkept:
        log.warning("%s: %s cannot keep the %s", path, kind, " and ".join(picture.unkept))
    if picture.raster:
        write_geotiff(picture, path)
        return
    # In memory, since Pillow does not notice when a full disk takes only part of its last write.
    try:
        _encode(picture, kind, encoded := BytesIO())
    except (ValueError, RuntimeError, OSError) as error:
        raise InputError(f"{path} cannot be written as {kind}: {error}") from error
    with atomic_write(path) as file:
        file.write(encoded.getbuffer())
    with suppress(OSError):
        path.with_name(f"{path.name}.ovr").unlink()  # a map viewer's view of the old one


def _encode(picture: Picture, kind: str, file: BinaryIO) -> None:
    options = OPTIONS.get(kind, {}) | picture.metadata | picture.options
    if kind == "PNG":
        options = png.with_chunks(options, picture.cicp)
    if kind in WRITERS and not (kind == "PPM" and picture.bilevel):
        WRITERS[kind](picture, options, file)
    elif picture.pixels.dtype != np.uint8 and picture.pixels.shape[2] > 1:
        png.write_deep(picture, options, file)
    elif picture.palette is not None:
        palette_image(picture, picture.palette).save(file, kind, **options)
    else:
        image = to_pil(picture.pixels, picture.cmyk)
        if picture.bilevel and image.mode == "L":
            image = image.convert("1", dither=Image.Dither.NONE)
        image.save(file, kind, **options)


def fitted(picture: Picture, path: Path) -> Picture:
    """As the format of `path` can hold it, with all that is lost in `unkept`."""
    kind = image_format(path)
    if kind != "TIFF" and picture.pixels.dtype not in ("u1", "u2"):
        raise InputError(f"{path}: {kind} cannot hold {picture.pixels.dtype} values; write a .tif")
    new = replace(picture, metadata=dict(picture.metadata), unkept=[*picture.unkept])
    if kind != picture.format:
        new = replace(new, options={}, palette=None, bilevel=False, stored=None, raster=None)
        if picture.raster or picture.options.get("tags"):
            new.unkept.append("georeference and band metadata")
    if kind != "TIFF":
        _fit_channels(new, kind)
    _fit_color_tags(new, kind)
    if new.pixels.dtype == np.uint16 and kind not in WITH_16_BITS:
        bits = int(picture.raster.creation.get("nbits", 16)) if picture.raster else 16
        new.pixels = rescaled(new.pixels, 2**bits - 1, 255).astype(np.uint8)
        new.unkept.append("depth of more than 8 bits")
    elif new.pixels.dtype == np.uint16 and kind == "HEIF" != picture.format:
        new.unkept.append("depth of more than 10 bits")
    if kind == "GIF" != picture.format and new.pixels.shape[2] > 1:
        new.unkept.append("exact colours")
    for key, title in METADATA.items():
        if key in new.metadata and not _holds(new, kind, key):
            del new.metadata[key]
            new.unkept.append(title)
    return new


def _fit_channels(picture: Picture, kind: str) -> None:
    alpha = picture.pixels[..., [] if picture.alpha is None else [picture.alpha]]
    if picture.extra:
        picture.unkept.append("further bands")
    picture.pixels, picture.extra = picture.visible(), ()
    if picture.cmyk and kind not in WITH_CMYK:
        rgb = np.array(to_pil(to_bytes(picture.pixels), cmyk=True).convert("RGB"))
        if picture.pixels.dtype == np.uint16:
            rgb = rgb * np.uint16(257)
        with suppress(KeyError, RuntimeError):  # without a profile of its inks, that must do
            rgb = to_srgb(picture.pixels, picture.metadata.pop("icc_profile"))
        picture.pixels, picture.cmyk = np.dstack([rgb, alpha]), False
        picture.unkept.append("CMYK")
    if alpha.size and kind in WITHOUT_ALPHA:
        picture.pixels = picture.pixels[..., : 4 if picture.cmyk else -1]
        picture.unkept.append("transparency")


def _fit_color_tags(picture: Picture, kind: str) -> None:
    """Where the tags have no place, the profile stands in, and else the colours become sRGB."""
    cicp = picture.cicp
    if not cicp or kind == "PNG" or (kind in WITH_CICP and cicp.full_range):
        return
    picture.cicp = None
    if cicp.is_hdr:
        picture.unkept.append("high dynamic range")
    if kind in WITHOUT_METADATA and picture.pixels.shape[2] > 2:
        rgb = to_srgb(picture.pixels[..., :3], picture.metadata.pop("icc_profile"))
        picture.pixels = np.dstack([rgb, picture.pixels[..., 3:]])
        picture.unkept.append("colour space, which becomes sRGB")


def _holds(picture: Picture, kind: str, key: str) -> bool:
    if kind in WITHOUT_METADATA or key == "icc_profile":
        return kind not in WITHOUT_METADATA
    if picture.raster:  # GDAL writes the TIFF's own texts, and no folder of EXIF
        return key == "exif" and not exif.folders(picture.metadata[key])
    return kind != "JPEG" or len(picture.metadata[key]) <= JPEG_SEGMENT
