"""Arrays to image files, losslessly wherever the format allows."""

import logging
from copy import deepcopy
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from picec.errors import InputError
from picec.io.atomic import atomic_write
from picec.io.reading import SUFFIXES, Picture
from picec.utils.arrays import to_bytes, to_pil

log = logging.getLogger(__name__)

OPTIONS: dict[str, dict[str, Any]] = {
    "AVIF": {"quality": 100, "subsampling": "4:4:4"},
    "HEIF": {"quality": 90, "chroma": 444, "enc_params": {"preset": "ultrafast"}},
    "JPEG": {"quality": 95, "subsampling": 0},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "WEBP": {"lossless": True, "exact": True},
}
WITHOUT_ALPHA = ("BMP", "JPEG", "PPM")
WITHOUT_METADATA = ("BMP", "GIF", "PPM")
METADATA = {"icc_profile": "ICC profile", "exif": "EXIF", "xmp": "XMP"}
WITH_CMYK = ("JPEG", "TIFF")
PNG_HEADER = 33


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
    # In memory, since Pillow does not notice when a full disk takes only part of its last write.
    try:
        _encode(picture, kind, encoded := BytesIO())
    except (ValueError, RuntimeError, OSError) as error:
        raise InputError(f"{path} cannot be written as {kind}: {error}") from error
    with atomic_write(path) as file:
        file.write(encoded.getbuffer())


def _encode(picture: Picture, kind: str, file: BinaryIO) -> None:
    own, metadata = kind == picture.format, picture.metadata
    options = picture.options if own and picture.options else OPTIONS.get(kind, {})
    if kind == "PNG" and "xmp" in metadata:
        chunks = deepcopy(options.get("pnginfo", PngInfo()))
        chunks.add_itxt("XML:com.adobe.xmp", metadata["xmp"].decode(errors="replace"))
        options = {"pnginfo": chunks}
    if kind == "TIFF" and "exif" in metadata:
        options = {}  # libtiff, which compresses, cannot write EXIF's directories
    if _is_deep_color(picture.pixels):
        _write_deep_color(picture.pixels, kind, options | metadata, file)
        return
    image = to_pil(picture.pixels, picture.cmyk)
    if own and picture.palette is not None:
        image = _indexed(image, picture.palette)
    elif own and picture.bilevel and image.mode == "L":
        image = image.convert("1", dither=Image.Dither.NONE)
    image.save(file, kind, **options, **metadata)


def fitted(picture: Picture, path: Path) -> Picture:
    """As the format of `path` can hold it, with all that is lost in `unkept`."""
    kind = image_format(path)
    pixels, cmyk, metadata, lost = (
        picture.pixels,
        picture.cmyk,
        dict(picture.metadata),
        [*picture.unkept],
    )
    if kind == "PPM" and pixels.dtype == np.int32:  # how Pillow opens a 16-bit PGM
        pixels = pixels.astype(np.uint16)
    deep = kind == "TIFF" or (kind in ("PNG", "PPM") and pixels.dtype == np.uint16)
    if pixels.dtype != np.uint8 and not deep:
        if pixels.dtype != np.uint16:
            raise InputError(f"{path}: {kind} cannot hold {pixels.dtype} values; write a .tif")
        pixels = to_bytes(pixels)
        lost.append("16-bit depth")
    if cmyk and kind not in WITH_CMYK:
        pixels, cmyk = np.array(to_pil(pixels, cmyk).convert("RGB")), False
        metadata.pop("icc_profile", None)
        lost.append("CMYK")
    if pixels.shape[-1] in (2, 4) and not cmyk and kind in WITHOUT_ALPHA:
        pixels = pixels[..., :-1]
        lost.append("transparency")
    if kind == "GIF" != picture.format and pixels.shape[-1] > 1:
        lost.append("exact colours")
    kept: tuple[str, ...] = () if kind in WITHOUT_METADATA else ("icc_profile", "exif", "xmp")
    if kind == "TIFF":
        kept = kept[: 1 if _is_deep_color(pixels) else 2]
    lost += [title for key, title in METADATA.items() if key in metadata and key not in kept]
    return replace(picture, pixels=pixels, cmyk=cmyk, metadata=metadata, unkept=lost)


def _indexed(image: Image.Image, palette: np.ndarray) -> Image.Image:
    """Each pixel as its nearest RGBA `palette` entry. Pillow's own mapping is not exact."""
    codes, index = np.unique(np.array(image.convert("RGBA")).view(np.uint32), return_inverse=True)
    colors = codes[:, None].view(np.uint8)
    matches = cv2.BFMatcher().match(colors.astype(np.float32), palette.astype(np.float32))
    nearest = np.array([match.trainIdx for match in matches], np.uint8)
    indexed = Image.fromarray(nearest[index].reshape(image.height, image.width))
    indexed.putpalette(palette[:, :3].tobytes())
    if len(clear := np.flatnonzero(palette[:, 3] < 255)):
        single = len(clear) == 1 and not palette[clear[0], 3]  # all that a GIF takes
        indexed.info["transparency"] = int(clear[0]) if single else palette[:, 3].tobytes()
    return indexed


def _is_deep_color(pixels: np.ndarray) -> bool:
    return pixels.dtype != np.uint8 and pixels.shape[-1] > 1


def _write_deep_color(
    pixels: np.ndarray, kind: str, options: dict[str, Any], file: BinaryIO
) -> None:
    """16 bits in several channels, which Pillow cannot write."""
    import imagecodecs
    import tifffile

    if kind == "PPM":
        file.write(cv2.imencode(".ppm", pixels[..., ::-1])[1].tobytes())
    elif kind == "PNG":
        # Pillow's chunks of metadata, from a PNG of one pixel, go behind the header.
        Image.new("RGB", (1, 1)).save(stub := BytesIO(), kind, **options)
        chunks = stub.getvalue()[PNG_HEADER : stub.getvalue().rindex(b"IDAT") - 4]
        encoded = bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels)))
        file.writelines([encoded[:PNG_HEADER], chunks, encoded[PNG_HEADER:]])
    else:
        tifffile.imwrite(
            file,
            pixels[..., [0, 0, 0, 1]] if pixels.shape[-1] == 2 else pixels,
            photometric="rgb",
            compression="zlib",
            iccprofile=options.get("icc_profile"),
            resolution=(float(dpi[0]), float(dpi[1])) if (dpi := options.get("dpi")) else None,
        )
